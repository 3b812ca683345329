import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { HttpAddress, HttpHandler, HttpListener } from "./http_server.ts";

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
  if (outgoing.destroyed) return await response.body?.cancel();
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  const reader = response.body?.getReader();
  if (reader) {
    if (response.headers.get("content-type") === "text/event-stream") outgoing.flushHeaders();
    let resume: (() => void) | undefined;
    outgoing.on("drain", () => resume?.()).once("close", () => {
      reader.cancel().catch(() => {});
      resume?.();
    });
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (outgoing.write(next.value) || outgoing.destroyed) continue;
      await new Promise<void>((resolve) => resume = resolve);
    }
  }
  outgoing.end();
}

export function listenOnNode(address: HttpAddress, handler: HttpHandler): Promise<HttpListener> {
  const server = createServer({ noDelay: true }, async (incoming, outgoing) => {
    try {
      await send(await handler(toRequest(incoming)), outgoing);
    } catch {
      // A request that `Request` cannot represent, or a response whose stream failed.
      outgoing.destroy();
    }
    if (!server.listening) server.closeIdleConnections();
  });
  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()));
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(address.port, address.hostname, () => {
      resolve({ port: (server.address() as AddressInfo).port, close });
    });
  });
}
