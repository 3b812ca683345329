import { messageOf, ToolCladError } from "../core/errors.ts";
import { missingPermission } from "./deno_errors.ts";
import { fetchWith, type Incoming, type Outgoing, perRoute, type Route } from "./fetch.ts";
import type { FetchOptions, Platform } from "./interface.ts";
import { proxyLogin } from "./proxy.ts";

function exemptions(): [name: string, value: string][] {
  return ["NO_PROXY", "no_proxy"].flatMap((name) => {
    const value = Deno.env.get(name);
    return value === undefined ? [] : [[name, value]];
  });
}

function newClient({ proxy, ca, cert, key, socket }: Route, pool: object): Deno.HttpClient {
  const isOld = Deno.version.deno.startsWith("1.");
  if (socket && isOld) {
    const why =
      `this build's runtime, Deno ${Deno.version.deno}, cannot send HTTP to a Unix socket`;
    throw new ToolCladError("not_executable", `${why}; use the npm package, or Deno 2`);
  }
  if (socket) return Deno.createHttpClient({ ...pool, proxy: { transport: "unix", path: socket } });
  const basicAuth = proxy && proxyLogin(proxy);
  // A new client reads NO_PROXY for itself, by other rules (its `*` covers no address), and has no
  // option to go direct. The route is already chosen, so for this instant everything is exempt.
  const saved = proxy ? [] : exemptions();
  for (const [name] of saved) Deno.env.set(name, "*,0.0.0.0/0,::/0");
  try {
    return Deno.createHttpClient({
      ...pool,
      ...(proxy && { proxy: { url: proxy.origin, ...(basicAuth && { basicAuth }) } }),
      ...(ca && { caCerts: [ca] }),
      ...(cert && key && { cert, key }),
    });
  } finally {
    for (const [name, value] of saved) Deno.env.set(name, value);
  }
}

const clientFor = perRoute((route) => newClient(route, {}));

/** When a connection that it reused is dropped, Deno sends the request again, whatever its method. */
const singleUseClientFor = perRoute((route) => newClient(route, { poolMaxIdlePerHost: 0 }));

/**
 * Deno's decoder fails on a body of no bytes as on one that was cut short, so with no stated
 * length, an end before any output counts as an empty body. A dropped connection has other words.
 */
function decoded(body: ReadableStream<Uint8Array>, headers: Headers): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  let empty = !headers.has("content-length");
  return new ReadableStream({
    async pull(controller) {
      try {
        const { done, value } = await reader.read();
        if (done) return controller.close();
        empty = false;
        controller.enqueue(value);
      } catch (thrown) {
        const message = messageOf(thrown);
        if (!(thrown instanceof TypeError) || message.includes("reading a body")) throw thrown;
        if (empty && /unexpected (end of file|EOF)$/.test(message)) return controller.close();
        throw new TypeError(`error decoding response body: ${message}`);
      }
    },
    cancel: () => reader.cancel(),
  }, { highWaterMark: 0 });
}

/**
 * Deno 1 takes the header away when it has decoded the body. Deno 2 leaves it, and does not decode
 * the answer to a request for a range or for no encoding.
 */
function decodesItself({ headers: sent }: Outgoing, received: Headers): boolean {
  return !Deno.version.deno.startsWith("1.") && sent.range === undefined &&
    !/^identity$/i.test(sent["accept-encoding"] ?? "") &&
    /^(gzip|br)$/i.test(received.get("content-encoding") ?? "");
}

async function send(url: URL, request: Outgoing, route: Route): Promise<Incoming> {
  try {
    const special = route.proxy || route.ca || route.cert || route.socket ||
      exemptions().length > 0;
    const mayRepeat = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE"].includes(request.method);
    const client = !mayRepeat
      ? { client: singleUseClientFor(route) }
      : special
      ? { client: clientFor(route) }
      : {};
    const init = { ...request, ...client, redirect: "manual" } as RequestInit;
    const { status, headers, body } = await fetch(url, init);
    if (!body || !decodesItself(request, headers)) return { status, headers, body };
    return { status, headers, body: decoded(body, headers), decoded: true };
  } catch (thrown) {
    throw missingPermission(thrown) ?? thrown;
  }
}

export function denoFetch(from: Platform, url: string, options?: FetchOptions): Promise<Response> {
  return fetchWith(send, from, url, options);
}
