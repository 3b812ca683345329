/**
 * Accepts each connection itself. `Deno.serve` and Deno's `node:http` stop listening for good after
 * one failed `accept`, and the former cannot close a connection.
 */
import { messageOf } from "../core/errors.ts";
import type { Connections } from "./http_server_connections.ts";
import { listenPrivately, startTls } from "./http_server_deno_tls.ts";
import {
  type Acceptor,
  type HttpAddress,
  isListenerLost,
  type Listening,
} from "./http_server_listener.ts";

const RETRY_MS = 100;

/** Deno 2 still has `serveHttp`, but no types for it. */
interface HttpConnection {
  nextRequest(): Promise<{ request: Request; respondWith(to: Response): Promise<void> } | null>;
  close(): void;
}

const deno = (globalThis as { Deno?: typeof Deno }).Deno as
  | typeof Deno & { serveHttp?(connection: Deno.Conn): HttpConnection }
  | undefined;

export function canListenOnDeno(): boolean {
  return deno?.serveHttp !== undefined;
}

function closeQuietly(resource: { close(): void }): void {
  try {
    resource.close();
  } catch { /* It has closed already. */ }
}

/** Deno fetches them on first use, and throws if the client has hung up by then. */
function stillHasHeaders(request: Request): boolean {
  try {
    return request.headers instanceof Headers;
  } catch {
    return false;
  }
}

async function converse(
  socket: Deno.TcpConn,
  tls: HttpAddress["tls"],
  connections: Connections,
): Promise<void> {
  const resources: { close(): void }[] = [socket];
  const connection = connections.add(
    socket.remoteAddr.hostname,
    () => resources.forEach(closeQuietly),
  );
  try {
    socket.setNoDelay(true);
    const { secure = socket, sent = undefined } = tls ? await startTls(socket, tls) : {};
    const http = deno!.serveHttp!(secure);
    resources.push(http);
    try {
      for (let event; (event = await http.nextRequest());) {
        if (!stillHasHeaders(event.request)) continue;
        connection.answer(event.request, event.respondWith).catch(connection.closed);
      }
    } finally {
      closeQuietly(http);
      await sent;
    }
  } catch { /* The client hung up, or does not speak HTTP. */ }
  connection.closed();
}

export function listenOnDeno(
  { tls, ...address }: HttpAddress,
  { connections, onAcceptFailed, onLost }: Acceptor,
): Listening {
  if (tls) listenPrivately(tls).close();
  const listener = deno!.listen(address);
  let stopped = false;
  async function accept(): Promise<void> {
    while (!stopped) {
      try {
        converse(await listener.accept(), tls, connections);
      } catch (thrown) {
        if (stopped) return;
        if (isListenerLost(thrown)) return onLost(messageOf(thrown));
        onAcceptFailed(messageOf(thrown));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }
  accept();
  return {
    port: listener.addr.port,
    stop() {
      stopped = true;
      closeQuietly(listener);
    },
  };
}
