/**
 * A span for each call, sent by OTLP as JSON over HTTP. It goes through the platform's own client, so
 * that the proxy variables and `TOOLCLAD_CA_FILE` apply as they do to every other request.
 */
import type { Table } from "../../core/data.ts";
import { messageOf } from "../../core/errors.ts";
import { platform } from "../../platform/mod.ts";
import { inTime } from "../../signing/download.ts";
import { VERSION } from "../../version.ts";
import type { Exchange } from "../exchange.ts";
import { type Log, rarely } from "../log.ts";
import type { TraceSettings } from "./otel_settings.ts";

const MOST_WAITING = 2048;
const BATCH = 512;
const MOST_CHARACTERS = 256;
const [SERVER_KIND, ERROR_STATUS] = [2, 2];
const TRACEPARENT =
  /^(?!ff)[\da-f]{2}-((?!0{32})[\da-f]{32})-((?!0{16})[\da-f]{16})-([\da-f]{2})(?:-|$)/;

/** How a call ended. `error` is a status or the code of a refusal. */
export type EndSpan = (ending: { scanId?: string | undefined; error?: string | undefined }) => void;

function attributes(values: Table<string | undefined>): object[] {
  return Object.entries(values).flatMap(([key, text]) =>
    text === undefined ? [] : [{ key, value: { stringValue: text.slice(0, MOST_CHARACTERS) } }]
  );
}

export class Traces {
  readonly #settings: TraceSettings;
  readonly #complain: Log["warn"];
  readonly #waiting: object[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #sending = Promise.resolve();

  constructor(settings: TraceSettings, log: Log) {
    this.#settings = settings;
    this.#complain = rarely(log.warn);
  }

  /** A span holds no argument and no output. `tool` is absent if no such tool is served. */
  start(tool: string | undefined, { principal, trace }: Exchange): EndSpan | undefined {
    const { ratio, parentBased } = this.#settings;
    const [, traceId = platform.randomHex(16), parentSpanId, flags] =
      TRACEPARENT.exec(trace.parent ?? "") ?? [];
    const sampled = flags && parentBased
      ? parseInt(flags, 16) % 2 === 1
      : parseInt(traceId.slice(-12), 16) < ratio * 2 ** 48;
    if (!sampled) return undefined;
    const [startMs, began] = [Date.now(), performance.now()];
    const startNs = BigInt(startMs) * 1_000_000n;
    return ({ scanId, error }) =>
      this.#add({
        ...{ traceId, parentSpanId, spanId: platform.randomHex(8), kind: SERVER_KIND },
        traceState: parentSpanId && trace.state?.slice(0, 512),
        name: tool === undefined ? "tools/call" : `tools/call ${tool}`,
        startTimeUnixNano: `${startNs}`,
        endTimeUnixNano: `${startNs + BigInt(Math.round((performance.now() - began) * 1e6))}`,
        attributes: attributes({
          "mcp.method.name": "tools/call",
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": tool,
          ...trace.attributes,
          "enduser.id": principal,
          "toolclad.scan_id": scanId,
          "error.type": error,
        }),
        status: error === undefined ? {} : { code: ERROR_STATUS },
      });
  }

  /** Sends all that waits. Never rejects: a batch that the collector does not take is dropped. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#sending = this.#sending.then(async () => {
      while (this.#waiting.length > 0) {
        await this.#send(this.#waiting.splice(0, BATCH))
          .catch((thrown) => this.#complain("traces_dropped", { message: messageOf(thrown) }));
      }
    });
  }

  #add(span: object): void {
    if (this.#waiting.length >= MOST_WAITING) {
      return this.#complain("traces_dropped", { message: "the collector is not keeping up" });
    }
    if (this.#waiting.push(span) === BATCH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), this.#settings.delayMs);
  }

  #send(spans: readonly object[]): Promise<void> {
    const { url, headers, resource } = this.#settings;
    const body = JSON.stringify({
      resourceSpans: [{
        resource: { attributes: attributes({ "service.version": VERSION, ...resource }) },
        scopeSpans: [{ scope: { name: "toolclad", version: VERSION }, spans }],
      }],
    });
    return inTime(async (signal) => {
      const sent = { ...headers, "content-type": "application/json" };
      const response = await platform.fetch(url, { method: "POST", headers: sent, body, signal });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`the collector answered HTTP ${response.status}`);
    });
  }
}
