import type { Readable } from "node:stream";
import { rootCertificates } from "node:tls";
import { Agent, ProxyAgent, request } from "undici";
import { plainBytes } from "./bytes.ts";
import { fetchWith, type Incoming, type Outgoing, perRoute, type Route } from "./fetch.ts";
import type { FetchOptions, Platform } from "./interface.ts";
import { proxyLogin } from "./proxy.ts";

/** Deno's client sets these itself, whatever it is given. */
const OWN_HEADERS = ["host", "content-length"];

/** Node's own limit, 16 KiB, refuses responses that Deno's client reads. */
const MAX_HEADER_BYTES = 400 * 1024;

const dispatcherFor = perRoute(({ proxy, ca, cert, key, socket }) => {
  // The caller's deadline is the only one.
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES };
  const tls = { timeout: 0, ...(ca && { ca: [...rootCertificates, ca] }) };
  const ours = { ...tls, ...(cert && key && { cert, key }) };
  if (socket) return new Agent({ ...limits, connect: { timeout: 0, socketPath: socket } });
  if (!proxy) return new Agent({ ...limits, connect: ours });
  const login = proxyLogin(proxy);
  const auth = login && Buffer.from(`${login.username}:${login.password}`).toString("base64");
  return new ProxyAgent({
    ...limits,
    uri: proxy.origin,
    ...(auth && { token: `Basic ${auth}` }),
    proxyTunnel: false,
    requestTls: ours,
    proxyTls: tls,
  });
});

function toWebStream(source: Readable): ReadableStream<Uint8Array> {
  source.on("error", () => {});
  const chunks = source[Symbol.asyncIterator]();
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
  return { status, headers, body: toWebStream(body) };
}

export function nodeFetch(from: Platform, url: string, options?: FetchOptions): Promise<Response> {
  return fetchWith(send, from, url, options);
}
