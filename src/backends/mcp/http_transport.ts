import type { Table } from "../../core/data.ts";
import { guardedFetch } from "./http_fetch.ts";
import { type JSONRPCMessage, StreamableHTTPClientTransport } from "./sdk.ts";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

const INTERNAL_ERROR = -32603;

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
