/** An HTTP listener that speaks `Request` and `Response` on every runtime. */
import { messageOf } from "../core/errors.ts";
import { systemError } from "./system_error.ts";

export interface HttpAddress {
  readonly hostname: string;
  readonly port: number;
}

/** Must not reject. When a client leaves, the body of its response is cancelled. */
export type HttpHandler = (request: Request) => Promise<Response>;

export interface HttpListener {
  readonly port: number;
  /** Stops listening, and settles once the responses under way have been sent. */
  close(): Promise<void>;
}

const deno = (globalThis as { Deno?: typeof Deno }).Deno;

async function listen(
  address: HttpAddress,
  handler: HttpHandler,
): Promise<HttpListener> {
  if (!deno) return (await import("./http_server_node.ts")).listenOnNode(address, handler);
  let port = address.port;
  const server = deno.serve({ ...address, onListen: (bound) => port = bound.port }, handler);
  return { port, close: () => server.shutdown() };
}

/** Deno names these errors, where Node gives a code. */
const CODES: Readonly<Record<string, string>> = {
  AddrInUse: "EADDRINUSE",
  AddrNotAvailable: "EADDRNOTAVAIL",
  PermissionDenied: "EACCES",
};

export function listenHttp(address: HttpAddress, handler: HttpHandler): Promise<HttpListener> {
  return listen(address, handler).catch((thrown) => {
    const { hostname, port } = address;
    const subject = `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
    throw systemError(CODES[thrown.name] ?? thrown.code ?? "UNKNOWN", subject, messageOf(thrown));
  });
}
