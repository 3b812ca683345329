import { pipeline, type Readable, type Transform } from "node:stream";
import { rootCertificates } from "node:tls";
import { createBrotliDecompress, createGunzip } from "node:zlib";
import { Agent, ProxyAgent, request } from "undici";
import { plainBytes } from "./bytes.ts";
import { fetchWith, type Incoming, type Outgoing, perRoute, type Route } from "./fetch.ts";
import type { FetchOptions, Platform } from "./interface.ts";

const DECODERS = new Map<string | null, () => Transform>([
  ["gzip", createGunzip],
  ["br", createBrotliDecompress],
]);

/** Deno's client sets these itself, whatever it is given. */
const OWN_HEADERS = ["host", "content-length"];

const dispatcherFor = perRoute(({ proxy, ca }) => {
  // The caller's deadline is the only one.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const tls = { timeout: 0, ...(ca && { ca: [...rootCertificates, ca] }) };
  if (!proxy) return new Agent({ ...patient, connect: tls });
  const uri = proxy.href;
  return new ProxyAgent({ ...patient, uri, proxyTunnel: false, requestTls: tls, proxyTls: tls });
});

function toWebStream(source: Readable): ReadableStream<Uint8Array> {
  const chunks = source.on("error", () => {})[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(plainBytes(value));
    },
    cancel: () => void source.destroy(),
  });
}

// undici's `fetch` would add headers that Deno does not send.
async function send(url: URL, outgoing: Outgoing, route: Route): Promise<Incoming> {
  const sent = Object.entries(outgoing.headers).filter(([name]) => !OWN_HEADERS.includes(name));
  const dispatcher = dispatcherFor(route);
  const response = await request(url, { ...outgoing, headers: sent.flat(), dispatcher });
  const { statusCode: status, body } = response;
  const headers = new Headers();
  for (const [name, values] of Object.entries(response.headers)) {
    for (const value of [values ?? []].flat()) headers.append(name, value);
  }
  if (outgoing.method === "HEAD" || [204, 205, 304].includes(status)) {
    await body.dump();
    return { status, headers, body: null };
  }
  const empty = headers.get("content-length") === "0";
  const decoder = empty ? undefined : DECODERS.get(headers.get("content-encoding"));
  if (!decoder) return { status, headers, body: toWebStream(body) };
  headers.delete("content-encoding");
  headers.delete("content-length");
  return { status, headers, body: toWebStream(pipeline(body, decoder(), () => {})) };
}

export function nodeFetch(from: Platform, url: string, options?: FetchOptions): Promise<Response> {
  return fetchWith(send, from, url, options);
}
