import type { Table } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { platform } from "../../platform/mod.ts";
import { MAX_MESSAGE_BYTES, messageLines, TOO_LARGE, withExactIntegers } from "./messages.ts";
import { type JSONRPCMessage, StreamableHTTPClientTransport } from "./sdk.ts";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

const INTERNAL_ERROR = -32603;

/** Bounds each message, and keeps its large integers exact, before the client parses it. */
function guardBody(isEventStream: boolean): TransformStream<Uint8Array, Uint8Array> {
  const lines = messageLines();
  let size = 0;
  let document = "";
  return new TransformStream({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
      for (const line of lines.add(chunk)) {
        if (!isEventStream) {
          document += `${line}\n`;
          continue;
        }
        if (line === "" || line === "\r") size = 0;
        const exact = line.startsWith("data:") ? `data:${withExactIntegers(line.slice(5))}` : line;
        out.enqueue(utf8(`${exact}\n`));
      }
    },
    flush: (out) => out.enqueue(utf8(withExactIntegers(document + lines.rest()))),
  });
}

async function guardedFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const response = await platform.fetch(String(url), {
    method: init.method ?? "GET",
    headers: Object.fromEntries(new Headers(init.headers)),
    body: init.body as string | undefined,
    signal: init.signal ?? undefined,
  });
  const { status, headers, body } = response;
  // Thrown here, since the client would follow a redirect within the origin, and send again.
  if (!response.ok) {
    await body?.cancel();
    const note = status < 400 ? ", and redirects are not followed" : "";
    throw new Error(`the server answered HTTP ${status}${note}`);
  }
  if (!body || status === 204 || status === 205) return response;
  const isEventStream = /^text\/event-stream/i.test(headers.get("content-type") ?? "");
  return new Response(body.pipeThrough(guardBody(isEventStream)), { status, headers });
}

/** Streamable HTTP through the platform's `fetch`, so that proxies and a private CA apply. */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #streams = new Map<unknown, AbortController>();

  constructor(url: string, headers: Table<string>) {
    super(new URL(url), { fetch: guardedFetch, requestInit: { headers } });
    // The client calls a handler that was set before it connected, as well as its own.
    this.onmessage = (message) => {
      if (!("method" in message)) this.#streams.delete(message.id);
    };
  }

  /** Fails a request as soon as its stream breaks, and frees the stream of a cancelled one. */
  override async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    if (!("method" in message)) return await super.send(message, options);
    if (!("id" in message)) {
      const id = message.method === "notifications/cancelled" ? message.params?.requestId : null;
      const stream = this.#streams.get(id);
      this.#streams.delete(id);
      return await super.send(message, options).finally(() => stream?.abort());
    }
    const { id } = message;
    const stream = new AbortController();
    this.#streams.set(id, stream);
    const error = { code: INTERNAL_ERROR, message: "the response stream ended without an answer" };
    const onRequestStreamEnd = (): void => {
      if (this.#streams.has(id)) this.onmessage?.({ jsonrpc: "2.0", id, error });
    };
    try {
      await super.send(message, { ...options, requestSignal: stream.signal, onRequestStreamEnd });
    } catch (thrown) {
      this.#streams.delete(id);
      throw thrown;
    }
  }
}
