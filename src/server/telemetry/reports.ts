/** Tells the log, the metrics and the traces how each call ended. */
import { type Envelope, isFailure } from "../../core/envelope.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { platform } from "../../platform/mod.ts";
import type { Tool } from "../../toolbox/types.ts";
import type { Exchange } from "../exchange.ts";
import type { Log } from "../log.ts";
import { Metrics } from "./metrics.ts";
import { traceSettings } from "./otel_settings.ts";
import type { Traces } from "./traces.ts";

export interface CallReport {
  ran(envelope: Envelope): void;
  refused(thrown: unknown): void;
}

export class CallReports {
  readonly metrics: Metrics = new Metrics();
  readonly #log: Log;
  #traces: Traces | undefined;

  constructor(log: Log) {
    this.#log = log;
  }

  /** Sends spans from now on, if the `OTEL_*` variables ask for that. */
  async startTraces(): Promise<void> {
    const settings = traceSettings(platform.env);
    if (settings) this.#traces = new (await import("./traces.ts")).Traces(settings, this.#log);
  }

  async flush(): Promise<void> {
    await this.#traces?.flush();
  }

  /** `name` is what the client asked for, and `tool` what is served under it. */
  begin(name: string, tool: Tool | undefined, exchange: Exchange): CallReport {
    const about = { tool: tool?.name ?? name, principal: exchange.principal };
    const endSpan = this.#traces?.start(tool && name, exchange);
    return {
      ran: ({ status, scan_id, duration_ms }) => {
        this.#log.info("call", { ...about, status, scan_id, duration_ms });
        this.metrics.ran(about.tool, status, duration_ms);
        endSpan?.({ scanId: scan_id, error: isFailure(status) ? status : undefined });
      },
      refused: (thrown) => {
        const code = thrown instanceof ToolCladError ? thrown.code : "internal";
        // The message can quote arguments, so it is left to the ledger.
        if (thrown instanceof ToolCladError) this.#log.info("refusal", { ...about, code });
        else this.#log.error("internal_error", { ...about, message: messageOf(thrown) });
        this.metrics.refused(tool?.name, code);
        endSpan?.({ error: code });
      },
    };
  }
}
