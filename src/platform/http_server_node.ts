import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Connection } from "./http_server_connections.ts";
import {
  type Acceptor,
  type HttpAddress,
  isListenerLost,
  type Listening,
} from "./http_server_listener.ts";

/** Reads only on demand, so that a refused request's body is never held. */
function bodyOf(incoming: IncomingMessage): ReadableStream<Uint8Array> {
  let chunks: AsyncIterator<Uint8Array> | undefined;
  return new ReadableStream({
    async pull(controller) {
      const next = await (chunks ??= incoming[Symbol.asyncIterator]()).next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  }, { highWaterMark: 0 });
}

function toRequest(incoming: IncomingMessage): Request {
  const { method = "GET", rawHeaders, url = "/" } = incoming;
  const headers = new Headers();
  for (let i = 0; i < rawHeaders.length; i += 2) headers.append(rawHeaders[i]!, rawHeaders[i + 1]!);
  const body = method === "GET" || method === "HEAD" ? null : bodyOf(incoming);
  const init = { method, headers, body, duplex: "half" };
  return new Request(new URL(url, "http://localhost"), init);
}

async function send(response: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  if (response.headers.get("content-type") === "text/event-stream") outgoing.flushHeaders();
  const reader = response.body?.getReader();
  for (let next = await reader?.read(); next && !next.done; next = await reader!.read()) {
    if (!outgoing.write(next.value)) await new Promise((resume) => outgoing.once("drain", resume));
  }
  await new Promise<void>((resolve) => outgoing.end(resolve));
}

/** The deadlines are those of `Connections`. */
const NO_DEADLINES = { headersTimeout: 0, requestTimeout: 0, keepAliveTimeout: 0 };

/** With TLS a request's socket is not the one that was accepted, but it has the same two ends. */
function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

export async function listenOnNode(
  address: HttpAddress,
  { connections, onAcceptFailed, onLost }: Acceptor,
): Promise<Listening> {
  const open = new Map<string, Connection>();
  const options = { noDelay: true, ...NO_DEADLINES };
  const server = address.tls
    ? (await import("node:https")).createServer({ ...options, ...address.tls })
    : createServer(options);
  server.on("request", async (incoming, outgoing) => {
    try {
      await open.get(endsOf(incoming.socket))!
        .answer(toRequest(incoming), (response) => send(response, outgoing));
    } catch {
      // A request that `Request` cannot represent.
      incoming.socket.destroy();
    }
  });
  server.on("connection", (socket: Socket) => {
    const ends = endsOf(socket);
    const connection = connections.add(socket.remoteAddress ?? "", () => socket.destroy());
    open.set(ends, connection);
    socket.once("close", () => {
      if (open.get(ends) === connection) open.delete(ends);
      connection.closed();
    });
  });
  return new Promise((resolve, reject) => {
    server.on("error", (error) => {
      if (!server.listening) return reject(error);
      (isListenerLost(error) ? onLost : onAcceptFailed)(error.message);
    });
    server.listen(address.port, address.hostname, () => {
      resolve({ port: (server.address() as AddressInfo).port, stop: () => void server.close() });
    });
  });
}
