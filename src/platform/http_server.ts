/** An HTTP listener that speaks `Request` and `Response` on every runtime. */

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

export async function listenHttp(
  address: HttpAddress,
  handler: HttpHandler,
): Promise<HttpListener> {
  if (!deno) return (await import("./http_server_node.ts")).listenOnNode(address, handler);
  let port = address.port;
  const server = deno.serve({ ...address, onListen: (bound) => port = bound.port }, handler);
  return { port, close: () => server.shutdown() };
}
