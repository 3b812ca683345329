import type { Progress } from "../backends/runner.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { State } from "../state/state.ts";
import { keepTurnsShort } from "../platform/pace.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import type { RawArgs, Tool } from "../toolbox/types.ts";
import { Desk } from "./approvals/desk.ts";
import type { Exchange, Requester } from "./exchange.ts";
import { Homes } from "./homes.ts";
import { Admission } from "./jobs/admission.ts";
import { Question } from "./jobs/elicit.ts";
import type { Job, Reply } from "./jobs/job.ts";
import { Jobs } from "./jobs/jobs.ts";
import { RunningCalls } from "./jobs/running.ts";
import type { Log } from "./log.ts";
import { FIND_TOOLS, type Menu } from "./menu/menu.ts";
import { present } from "./results/present.ts";
import { dataReply, inStyle, refusalReply, textReply } from "./results/replies.ts";
import { SharedResults } from "./results/shared_results.ts";
import { createResultStore, type ResultStorage } from "./results/stored_result.ts";
import type { Settings } from "./settings.ts";
import { Shares } from "./shares.ts";
import { type CallReport, CallReports } from "./telemetry/reports.ts";
import { BUILTIN_DEFINITIONS, callBuiltin } from "./tools/builtins.ts";
import { namesOf } from "./tools/catalog.ts";
import { Listing } from "./tools/listing.ts";
import { splitHosts } from "./tools/on_hosts.ts";

/** Room for calls that wait for a look-up, a lock or a person, and so are in no slot or queue. */
const MOST_UNADMITTED = 1024;

/** What the server does, whatever the transport: it lists tools and answers calls. */
export class Service {
  /** Set when it takes no new calls. Jobs and results can still be fetched until it is `stopping`. */
  draining = false;
  stopping = false;
  readonly state: State;
  readonly jobs: Jobs;
  readonly reports: CallReports;
  readonly desk: Desk;
  readonly running: RunningCalls;
  #listing: Listing;
  readonly #results = createResultStore();
  readonly #sharedResults: SharedResults | undefined;
  readonly #homes: Homes | undefined;
  readonly #underWay: Shares;
  readonly #admission: Admission;
  readonly #toolbox: OpenToolbox;
  readonly #settings: Settings;

  constructor(toolbox: OpenToolbox, settings: Settings, log: Log, state: State) {
    const [patienceMs, { fleet }] = [settings.jobAfterSeconds * 1000, state];
    const config = () => toolbox.project().config;
    this.state = state;
    keepTurnsShort();
    this.#toolbox = toolbox;
    this.#settings = settings;
    this.jobs = new Jobs(patienceMs, settings.maxResultBytes, state);
    this.running = new RunningCalls(this.jobs, log, fleet);
    this.#sharedResults = fleet && new SharedResults(fleet);
    // On stdio a terminal belongs to the one client, whatever name it goes by.
    this.#homes = fleet && !settings.onStdio
      ? new Homes(state, fleet, patienceMs, (...call) => this.#call(...call, true))
      : undefined;
    this.reports = new CallReports(log);
    // One caller alone gets four fifths, which must cover the slots and the queue.
    this.#underWay = new Shares(
      1.25 * (settings.maxConcurrent + settings.maxQueue) + MOST_UNADMITTED,
    );
    this.desk = new Desk(settings, config, log, state);
    this.#admission = new Admission(settings, config, this.desk, state);
    this.#listing = new Listing(toolbox, settings);
  }

  /** Of the files as they were last loaded, by whoever reloaded the toolbox. */
  get listing(): Listing {
    if (this.#listing.snapshot === this.#toolbox.snapshot()) return this.#listing;
    return this.#listing = new Listing(this.#toolbox, this.#settings);
  }

  /** Whether a call is under way, either here or in a replica that this one has passed it to. */
  get hasCalls(): boolean {
    return this.jobs.list().length > 0 || (this.#homes?.passedOn ?? 0) > 0;
  }

  /** A page of a caller's tools; `undefined` for a cursor that was never given. */
  async page(
    asker: Requester,
    cursor: string | undefined,
  ): Promise<ReturnType<Menu["page"]>> {
    const { listing } = this;
    return listing.menu.page(await listing.toolsOf(asker), BUILTIN_DEFINITIONS, cursor);
  }

  /** Resolves to whether some caller's list of tools may have changed. */
  async reload(): Promise<boolean> {
    const rules = await this.listing.rules();
    return await this.#toolbox.reload() || await this.listing.rules() !== rules;
  }

  /** Never rejects: whatever goes wrong is a reply that the model can read. */
  async call(given: string, givenArgs: RawArgs, exchange: Exchange): Promise<Reply> {
    const { listing } = this;
    const { menu } = listing;
    try {
      const { name, args } = menu.target(given, givenArgs);
      if (!menu.isFind(name)) return inStyle(await this.#call(name, args, exchange), menu.compact);
      const found = await menu.find(
        args,
        await listing.toolsOf(exchange),
        this.#settings.maxResultBytes,
      );
      return menu.compact ? textReply(JSON.stringify(found)) : dataReply(found);
    } catch (thrown) {
      return this.#refuse(thrown, this.reports.begin(given, undefined, exchange));
    }
  }

  async #call(name: string, args: RawArgs, exchange: Exchange, isHome = false): Promise<Reply> {
    const { principal } = exchange;
    const budget = this.#settings.maxResultBytes;
    const { listing } = this;
    const storage = {
      store: this.#results,
      shared: this.#sharedResults,
      owner: principal,
      budget,
      compact: listing.menu.compact,
    };
    const tool = listing.catalog.tools.get(name);
    const builtin = callBuiltin(name, args, { exchange, jobs: this.jobs, storage });
    if (builtin) return await builtin;
    let unreachable: ToolCladError | undefined;
    if (tool && this.#homes && !isHome && !this.draining) {
      const passed = await this.#homes.pass(tool, name, args, exchange).catch((thrown) => {
        if (!(thrown instanceof ToolCladError)) throw thrown;
        unreachable = thrown;
      });
      if (passed) return passed;
    }
    const report = this.reports.begin(name, tool, exchange);
    try {
      // A caller that may never call the tool learns nothing from its arguments being checked.
      const refusal = tool
        ? await listing.denial(tool, exchange) ?? unreachable ?? this.#enter(principal)
        : await this.#unknown(name, exchange);
      // The pipeline records the refusal, and throws it.
      if (refusal) await this.#toolbox.call(tool?.name ?? name, args, { principal }, { refusal });
    } catch (thrown) {
      return this.#refuse(thrown, report);
    }
    const run = (job: Job): Promise<Reply> =>
      this.#run(job, tool!, args, exchange, storage, report)
        .finally(() => this.#underWay.give(principal, 1));
    return await this.jobs.start(tool!.name, exchange, run);
  }

  /** Takes no more calls, and ends those under way. */
  stop(): Promise<void> {
    this.stopping = this.draining = true;
    return this.jobs.cancelAll();
  }

  async #run(
    job: Job,
    tool: Tool,
    given: RawArgs,
    exchange: Exchange,
    storage: ResultStorage,
    report: CallReport,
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
        groups: exchange.groups,
        keepEncoded: true,
        onStart: (scanId) => this.jobs.started(job, scanId),
        watch: (plan, soFar) => job.addSource({ plan, soFar }),
      }).finally(() => this.#admission.leave(job));
      report.ran(envelope);
      return await present(envelope, storage);
    } catch (thrown) {
      return thrown instanceof Question ? thrown.reply : this.#refuse(thrown, report);
    }
  }

  /** Counts one more call as under way, or says why it cannot be. */
  #enter(principal: string): ToolCladError | undefined {
    if (this.draining) return new ToolCladError("busy", "the server is stopping");
    if (this.#underWay.take(principal, 1)) return undefined;
    return new ToolCladError("busy", "you have too many calls under way: try again later");
  }

  async #unknown(name: string, exchange: Exchange): Promise<ToolCladError> {
    const known = (await this.listing.toolsOf(exchange)).keys();
    const hint = suggestion(name, known) ??
      (this.listing.menu.searches ? `search for it with ${FIND_TOOLS}` : "list the tools again");
    return new ToolCladError("unknown_tool", `no tool ${quoted(name)} is served: ${hint}`);
  }

  #refuse(thrown: unknown, report: CallReport): Reply {
    report.refused(thrown);
    return refusalReply(thrown, this.#settings.maxResultBytes);
  }
}
