import { onAbort, untilAborted } from "../core/async.ts";
import { PEM_CERTIFICATES } from "../core/encoding.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { VERSION } from "../version.ts";
import { toBytes } from "./bytes.ts";
import { type FetchOptions, type Platform, SystemError } from "./interface.ts";
import { proxyFor } from "./proxy.ts";
import { systemError } from "./system_error.ts";

/** How a request leaves the machine. */
export interface Route {
  readonly proxy: URL | undefined;
  /** PEM certificates to trust besides the public ones. */
  readonly ca: string | undefined;
  /** A client certificate and its key, as PEM. */
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  readonly socket?: string | undefined;
}

export interface Outgoing {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array | null;
  readonly signal: AbortSignal | null;
}

export interface Incoming {
  readonly status: number;
  readonly headers: Headers;
  readonly body: ReadableStream<Uint8Array> | null;
  /** Set when the runtime has already undone the `Content-Encoding`. */
  readonly decoded?: boolean;
}

export type Send = (url: URL, request: Outgoing, route: Route) => Promise<Incoming>;

/** Spelled out, since each runtime would otherwise send defaults of its own. */
const DEFAULT_HEADERS = {
  "accept": "*/*",
  "accept-encoding": "gzip,br",
  "accept-language": "*",
  "user-agent": `toolclad/${VERSION}`,
};

/** The Fetch standard bars these, since other protocols use them. Deno insists, so every build does. */
const BARRED_PORTS = new Set(`
  0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113
  115 117 119 123 135 137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554
  556 563 587 601 636 989 990 993 995 1719 1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665
  6666 6667 6668 6669 6679 6697 10080
`.match(/\d+/g));

/** The words in which the three runtimes report each cause. The first match wins. */
const CAUSES: readonly (readonly [string, RegExp])[] = [
  ["EPROXY", /unsuccessful tunnel|proxy authentication required|Proxy response \(/i],
  ["ECONNREFUSED", /ECONNREFUSED|Connection refused/],
  ["ENOENT", /ENOENT|No such file or directory/],
  ["EACCES", /EACCES|Permission denied \(os error/],
  ["ENOTFOUND", /ENOTFOUND|EAI_AGAIN|dns error/],
  ["EHOSTUNREACH", /EHOSTUNREACH|No route to host/],
  ["ENETUNREACH", /ENETUNREACH|Network is unreachable/],
  ["ETIMEDOUT", /ETIMEDOUT|timed out/],
  ["ECERTNAME", /ALTNAME_INVALID|NotValidForName|not valid for name/],
  ["ECERTEXPIRED", /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID|certificate: .*(expired|not ?valid ?yet)/i],
  ["ECERT", /invalid peer certificate|SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_/],
  ["ETLS", /ERR_SSL|corrupt message|fatal alert|peer is incompatible/],
  ["EPROTO", /HTTPParserError|invalid HTTP/],
  ["EDECODE", /Z_\w+_ERROR|Decompression failed|decoding response body/],
  ["ECONNRESET", /ECONNRESET|EPIPE|UND_ERR_SOCKET|CONTENT_LENGTH|reset|closed|reading a body|eof/i],
];

/** An error and its causes as one text, without the URL, which may hold a secret. */
function account(thrown: unknown): string {
  if (!(thrown instanceof Error)) return "";
  const { name, code = "", cause } = thrown as Error & { code?: string };
  return `${name} ${code} ${thrown.message.replace(/https?:\/\/\S*/g, "")} ${account(cause)}`;
}

function failure(thrown: unknown, url: URL, route: Route): Error {
  if (thrown instanceof ToolCladError) return thrown;
  if (thrown instanceof SystemError) return thrown;
  const text = account(thrown);
  const code = CAUSES.find(([, words]) => words.test(text))?.[0] ?? "UNKNOWN";
  const subject = route.socket ??
    (route.proxy ? `${url.host} through the proxy ${route.proxy.host}` : url.host);
  return systemError(code, subject, text.replace(/\s+/g, " ").trim());
}

/** The PEM certificates in `TOOLCLAD_CA_FILE`, if it is set. */
export function privateCa({ env, files }: Platform): string | undefined {
  const path = env("TOOLCLAD_CA_FILE");
  if (!path) return undefined;
  try {
    const text = new TextDecoder().decode(files.read(path));
    const found = text.match(PEM_CERTIFICATES);
    if (found) return found.join("\n");
    throw new Error(`no PEM certificate in ${path}`);
  } catch (thrown) {
    if (thrown instanceof ToolCladError) throw thrown;
    throw new ToolCladError("invalid_config", `TOOLCLAD_CA_FILE: ${messageOf(thrown)}`);
  }
}

/** What `Content-Encoding` says was done to a body. Servers also put a charset there by mistake. */
function codingOf(headers: Headers): string {
  return (headers.get("content-encoding")?.toLowerCase().match(/[^,\s]+/g) ?? [])
    .filter((coding) => !["identity", "none", "utf-8"].includes(coding)).join(", ");
}

async function* chunksOf(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  coding = "",
): AsyncGenerator<Uint8Array> {
  if (coding) {
    const { decodedChunks } = await import("./content_encoding.ts");
    return yield* decodedChunks(chunksOf(reader), coding);
  }
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

/** The signal is watched here: Deno's client forgets it once its own `Response` is collected. */
function bodyStream(
  body: ReadableStream<Uint8Array>,
  coding: string,
  signal: AbortSignal | undefined,
  fail: (thrown: unknown) => never,
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const chunks = chunksOf(reader, coding);
  const hangUp = (): void => void reader.cancel().catch(() => {});
  const stopWatching = onAbort(signal, hangUp);
  const finish = (): void => {
    stopWatching();
    hangUp();
  };
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await untilAborted(chunks.next(), signal).catch((thrown) => {
        finish();
        return fail(thrown);
      });
      if (!done) return controller.enqueue(value);
      finish();
      controller.close();
    },
    cancel: finish,
  }, { highWaterMark: 0 });
}

function toResponse(
  { status, headers, body, decoded }: Incoming,
  signal: AbortSignal | undefined,
  fail: (thrown: unknown) => never,
): Response {
  const stream = body && bodyStream(body, decoded ? "" : codingOf(headers), signal, fail);
  // The constructor refuses statuses that servers do send, such as 999.
  return Object.defineProperties(new Response(stream, { headers }), {
    status: { value: status },
    ok: { value: status >= 200 && status < 300 },
  });
}

/** `Platform.fetch` over a runtime's own client. */
export async function fetchWith(
  send: Send,
  platform: Platform,
  address: string,
  { method = "GET", headers = {}, body, signal, socket, tls }: FetchOptions = {},
): Promise<Response> {
  const url = new URL(address);
  // Deno would read a `file:` URL.
  if (!/^https?:$/.test(url.protocol)) throw systemError("EINVAL", `${url.protocol} URL`);
  if (BARRED_PORTS.has(url.port)) throw systemError("EBADPORT", url.host);
  const ca = [privateCa(platform), tls?.ca].filter(Boolean).join("\n") || undefined;
  const route: Route = socket === undefined
    ? { ...tls, proxy: proxyFor(url, platform.env), ca }
    : { socket, proxy: undefined, ca: undefined };
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  const fail = (thrown: unknown): never => {
    throw signal?.aborted ? signal.reason : failure(thrown, url, route);
  };
  const sending = send(url, {
    method,
    headers: { ...DEFAULT_HEADERS, ...Object.fromEntries(given) },
    body: body === undefined ? null : toBytes(body),
    signal: signal ?? null,
  }, route).then((incoming) => toResponse(incoming, signal, fail));
  return await untilAborted(sending, signal).catch(fail);
}

/** Keeps one client, and so one pool of connections, for each route. */
export function perRoute<Client>(create: (route: Route) => Client): (route: Route) => Client {
  const clients = new Map<string, Client>();
  return (route) => {
    const key = JSON.stringify(route);
    if (!clients.has(key)) clients.set(key, create(route));
    return clients.get(key)!;
  };
}
