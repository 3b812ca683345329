/** An HTTP listener that speaks `Request` and `Response` on every runtime. */
import { messageOf } from "../core/errors.ts";
import { bracketed } from "../core/net/host.ts";
import { type ConnectionLimits, Connections, type HttpHandler } from "./http_server_connections.ts";
import { canListenOnDeno, listenOnDeno } from "./http_server_deno.ts";
import type { Acceptor, HttpAddress } from "./http_server_listener.ts";
import { systemError } from "./system_error.ts";

export type { HttpAddress };

export interface HttpOptions extends Omit<Acceptor, "connections"> {
  readonly limits: ConnectionLimits;
  readonly handler: HttpHandler;
  /** A connection was closed to make room for another. */
  onFull(): void;
}

export interface HttpListener {
  readonly port: number;
  /** Stops listening, and settles once the responses under way have been sent. */
  close(): Promise<void>;
}

/** Deno names these errors, where Node gives a code. */
const CODES: Readonly<Record<string, string>> = {
  AddrInUse: "EADDRINUSE",
  AddrNotAvailable: "EADDRNOTAVAIL",
  PermissionDenied: "EACCES",
};

export async function listenHttp(
  address: HttpAddress,
  { limits, handler, onFull, ...events }: HttpOptions,
): Promise<HttpListener> {
  const connections = new Connections(limits, handler, onFull);
  const listen = canListenOnDeno()
    ? listenOnDeno
    : (await import("./http_server_node.ts")).listenOnNode;
  try {
    const { port, stop } = await listen(address, { connections, ...events });
    return { port, close: () => (stop(), connections.drain()) };
  } catch (thrown) {
    const { hostname, port } = address;
    const subject = `${bracketed(hostname)}:${port}`;
    const { name, code } = thrown as { name: string; code?: string };
    throw systemError(CODES[name] ?? code ?? "UNKNOWN", subject, messageOf(thrown));
  }
}
