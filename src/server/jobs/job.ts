import type { Progress } from "../../backends/runner.ts";
import { deferred } from "../../core/async.ts";
import { platform } from "../../platform/mod.ts";
import type { Exchange } from "../exchange.ts";
import type { CallToolResult, InputRequiredResult } from "../sdk.ts";
import { WAIT_JOB } from "../tools/names.ts";
import { outputSoFar, type Source } from "./output_so_far.ts";
import { startHeartbeat } from "./progress.ts";

/** The states of a call that has not ended. */
export const JOB_STATUSES = ["queued", "awaiting_approval", "running"] as const;

export type Reply = CallToolResult | InputRequiredResult;

/** What a job needs of a request that waits for it. */
export type Watching = Pick<Exchange, "principal" | "signal" | "sendProgress">;

interface Watcher {
  /** Something about the job has changed. */
  check(): void;
  relay?: ((progress: Progress) => void) | undefined;
}

/** A call from its arrival to its reply. It can outlive the request that began it. */
export class Job {
  /** Names it to those who watch the server. Unlike the handle, it gives no access to the reply. */
  readonly id: string = platform.randomHex(8);
  readonly startedAt: number = Date.now();
  readonly owner: string;
  readonly tool: string;
  /** Set once a client has been told to come back for the reply. */
  handle: string | undefined;
  scanId: string | undefined;
  /** Unset while the arguments are checked. A job is not handed out then, as it may yet ask. */
  #status: typeof JOB_STATUSES[number] | undefined;
  #approvalId: string | undefined;
  #howToApprove: string | undefined;
  #reply: Reply | undefined;
  readonly #ended = deferred<Reply>();
  readonly #stop = new AbortController();
  readonly #watchers = new Set<Watcher>();
  readonly #began = performance.now();
  #sources: Source[] = [];

  constructor(owner: string, tool: string) {
    this.owner = owner;
    this.tool = tool;
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get status(): typeof JOB_STATUSES[number] | undefined {
    return this.#status;
  }

  get ended(): Promise<Reply> {
    return this.#ended.promise;
  }

  /** Whether it waits in the operator's queue, where an answer can take any time. */
  get parked(): boolean {
    return this.#approvalId !== undefined;
  }

  enter(status: typeof JOB_STATUSES[number], approvalId?: string, howToApprove?: string): void {
    [this.#status, this.#approvalId, this.#howToApprove] = [status, approvalId, howToApprove];
    for (const watcher of this.#watchers) watcher.check();
  }

  report(progress: Progress): void {
    for (const watcher of this.#watchers) watcher.relay?.(progress);
  }

  /** The plans that have started: one, or one for each host. */
  get plans(): Source["plan"][] {
    return this.#sources.map(({ plan }) => plan);
  }

  /** A tool has started, here or on one of the call's hosts. */
  addSource(source: Source): void {
    this.#sources.push(source);
  }

  /** The redacted end of what its tool has written, if it has written anything. */
  output(characters: number): ReturnType<typeof outputSoFar> {
    return outputSoFar(this.#sources, characters);
  }

  cancel(reason?: Error): void {
    this.#stop.abort(reason);
  }

  end(reply: Reply): void {
    this.#sources = [];
    this.#ended.resolve(this.#reply = reply);
    for (const watcher of this.#watchers) watcher.check();
  }

  /** The reply, or nothing if `ms` pass, the request is withdrawn or `enough` says so first. */
  watch(exchange: Watching, ms: number, enough?: () => boolean): Promise<Reply | undefined> {
    const { signal, sendProgress } = exchange;
    const say = (): string => `${this.#status ?? "checking"}, ${this.#seconds()} s`;
    const heartbeat = sendProgress && startHeartbeat(sendProgress, say);
    return new Promise((resolve) => {
      let late = false;
      const check = (): void => {
        if (!(this.#reply || signal.aborted || late && this.#status || enough?.())) return;
        clearTimeout(timer);
        heartbeat?.stop();
        signal.removeEventListener("abort", check);
        this.#watchers.delete(watcher);
        resolve(this.#reply);
      };
      const timer = setTimeout(() => (late = true, check()), ms);
      const watcher = { check, relay: heartbeat?.relay };
      this.#watchers.add(watcher);
      signal.addEventListener("abort", check);
      check();
    });
  }

  /** What a client is told of a job that has not ended. */
  describe(outputCharacters: number): object {
    const output_so_far = this.output(outputCharacters);
    const how = this.#howToApprove ??
      `An operator must run 'toolclad approvals grant ${this.#approvalId}'.`;
    const waiting = this.parked ? `${how} ` : "";
    return {
      status: this.#status,
      tool: this.tool,
      job_handle: this.handle,
      ...this.scanId !== undefined && { scan_id: this.scanId },
      ...this.parked && { approval_id: this.#approvalId },
      elapsed_seconds: this.#seconds(),
      ...output_so_far && { output_so_far },
      hint: `${waiting}The call goes on: do not repeat it. ${WAIT_JOB} gives its result.`,
    };
  }

  #seconds(): number {
    return Math.round((performance.now() - this.#began) / 1000);
  }
}
