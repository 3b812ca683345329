import type { Progress } from "../backends/runner.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import type { RawArgs, Tool } from "../toolbox/types.ts";
import type { Exchange } from "./exchange.ts";
import { Admission } from "./jobs/admission.ts";
import { Question } from "./jobs/elicit.ts";
import type { Job, Reply } from "./jobs/job.ts";
import { Jobs } from "./jobs/jobs.ts";
import type { Log } from "./log.ts";
import { present } from "./results/present.ts";
import { refusalReply } from "./results/replies.ts";
import { createResultStore, type ResultStorage } from "./results/stored_result.ts";
import type { ToolDefinition } from "./sdk.ts";
import type { Settings } from "./settings.ts";
import { Shares } from "./shares.ts";
import { BUILTIN_DEFINITIONS, callBuiltin } from "./tools/builtins.ts";
import { buildCatalog, type Catalog, namesOf } from "./tools/catalog.ts";
import { definitionOf } from "./tools/definition.ts";
import { splitHosts } from "./tools/on_hosts.ts";

/** Room for calls that wait for a look-up or a person, and so are in neither a slot nor the queue. */
const MOST_UNADMITTED = 1024;

/** What the server does, whatever the transport: it lists tools and answers calls. */
export class Service {
  stopping = false;
  catalog: Catalog;
  #definitions: ToolDefinition[] | undefined;
  readonly #results = createResultStore();
  readonly #jobs: Jobs;
  readonly #underWay: Shares;
  readonly #admission: Admission;
  readonly #toolbox: OpenToolbox;
  readonly #settings: Settings;
  readonly #log: Log;

  constructor(toolbox: OpenToolbox, settings: Settings, log: Log) {
    this.#toolbox = toolbox;
    this.#settings = settings;
    this.#log = log;
    this.#jobs = new Jobs(settings.jobAfterSeconds * 1000);
    // One caller alone gets four fifths, which must cover the slots and the queue.
    this.#underWay = new Shares(
      1.25 * (settings.maxConcurrent + settings.maxQueue) + MOST_UNADMITTED,
    );
    this.#admission = new Admission(settings, () => toolbox.project().config, log);
    this.catalog = buildCatalog(toolbox.list(), settings);
  }

  definitions(): ToolDefinition[] {
    return this.#definitions ??= [
      ...[...this.catalog.tools].map(([name, tool]) => definitionOf(name, tool)),
      ...BUILTIN_DEFINITIONS,
    ];
  }

  /** Resolves to whether the list of tools changed. */
  async reload(): Promise<boolean> {
    const changed = await this.#toolbox.reload();
    this.catalog = buildCatalog(this.#toolbox.list(), this.#settings);
    this.#definitions = undefined;
    return changed;
  }

  /** Never rejects: whatever goes wrong is a reply that the model can read. */
  async call(name: string, args: RawArgs, exchange: Exchange): Promise<Reply> {
    const { principal } = exchange;
    const storage = {
      store: this.#results,
      owner: principal,
      budget: this.#settings.maxResultBytes,
    };
    try {
      const builtin = callBuiltin(name, args, { exchange, jobs: this.#jobs, storage });
      if (builtin) return await builtin;
      const tool = this.catalog.tools.get(name);
      const refusal = tool ? this.#enter(principal) : this.#unknown(name);
      // The pipeline records the refusal, and throws it.
      if (refusal) await this.#toolbox.call(tool?.name ?? name, args, { principal }, { refusal });
      return await this.#jobs.start(
        tool!.name,
        exchange,
        (job) =>
          this.#run(job, tool!, args, exchange, storage).finally(() =>
            this.#underWay.give(principal, 1)
          ),
      );
    } catch (thrown) {
      return this.#refuse(thrown, name, principal);
    }
  }

  /** Takes no more calls, and ends those under way. */
  stop(): Promise<void> {
    this.stopping = true;
    return this.#jobs.cancelAll();
  }

  async #run(
    job: Job,
    tool: Tool,
    given: RawArgs,
    exchange: Exchange,
    storage: ResultStorage,
  ): Promise<Reply> {
    const { owner: principal, signal } = job;
    try {
      const { args, on } = splitHosts(tool, given);
      const options = {
        principal,
        on,
        signal,
        onProgress: (progress: Progress) => job.report(progress),
      };
      const { gate, ...hooks } = this.#admission.hooksFor(job, namesOf(tool), exchange);
      const envelope = await this.#toolbox.call(tool.name, args, { ...options, gate }, {
        ...hooks,
        keepEncoded: true,
        onStart: (scanId) => job.scanId = scanId,
      }).finally(() => this.#admission.leave(job));
      const { status, scan_id, duration_ms } = envelope;
      this.#log.info("call", { tool: tool.name, principal, status, scan_id, duration_ms });
      return await present(envelope, storage);
    } catch (thrown) {
      return thrown instanceof Question ? thrown.reply : this.#refuse(thrown, tool.name, principal);
    }
  }

  /** Counts one more call as under way, or says why it cannot be. */
  #enter(principal: string): ToolCladError | undefined {
    if (this.stopping) return new ToolCladError("busy", "the server is stopping");
    if (this.#underWay.take(principal, 1)) return undefined;
    return new ToolCladError("busy", "you have too many calls under way: try again later");
  }

  #unknown(name: string): ToolCladError {
    const hint = suggestion(name, this.catalog.tools.keys()) ?? "list the tools again";
    return new ToolCladError("unknown_tool", `no tool ${quoted(name)} is served: ${hint}`);
  }

  #refuse(thrown: unknown, tool: string, principal: string): Reply {
    if (thrown instanceof ToolCladError) {
      // The message can quote arguments, so it is left to the ledger.
      this.#log.info("refusal", { tool, principal, code: thrown.code });
    } else this.#log.error("internal_error", { tool, principal, message: messageOf(thrown) });
    return refusalReply(thrown, this.#settings.maxResultBytes);
  }
}
