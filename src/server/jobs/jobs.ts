import { ToolCladError } from "../../core/errors.ts";
import { jsonBytes } from "../results/budget.ts";
import type { Exchange } from "../exchange.ts";
import { HandleStore, newHandle } from "../../state/handles.ts";
import { Job, type Reply } from "./job.ts";
import { dataReply } from "../results/replies.ts";

const MOST_OUTPUT_CHARACTERS = 2000;

/** Every call under way, and for a while the replies of those that outlived their request. */
export class Jobs {
  readonly #live = new Set<Job>();
  readonly #byHandle = new Map<string, Job>();
  readonly #ended = new HandleStore<Job>({
    count: 1000,
    bytes: 16 * 1024 * 1024,
    lifetimeMs: 60 * 60_000,
  });
  /** Those that were handed out, and whose reply has not been fetched yet. */
  readonly #awaited = new WeakSet<Job>();
  readonly #patienceMs: number;
  readonly #outputCharacters: number;

  /** `budget` is the most bytes of one reply. */
  constructor(patienceMs: number, budget: number) {
    this.#patienceMs = patienceMs;
    // There are two streams, and JSON can make six bytes of a character.
    this.#outputCharacters = Math.min(MOST_OUTPUT_CHARACTERS, Math.floor(budget / 16));
  }

  /** The calls under way, oldest first. */
  list(): Job[] {
    return [...this.#live];
  }

  isAwaited(job: Job): boolean {
    return this.#awaited.has(job);
  }

  cancelOf(owner: string): void {
    for (const job of this.#live) if (job.owner === owner) job.cancel();
  }

  /** Gives the reply of `work`, which must not reject, or a job handle if that takes too long. */
  async start(
    tool: string,
    exchange: Exchange,
    work: (job: Job) => Promise<Reply>,
  ): Promise<Reply> {
    const job = new Job(exchange.principal, tool);
    this.#live.add(job);
    work(job).then((reply) => {
      this.#live.delete(job);
      if (job.handle !== undefined) {
        this.#byHandle.delete(job.handle);
        this.#ended.put(job.owner, job, jsonBytes(reply), job.handle);
      }
      job.end(reply);
    });
    const reply = await job.watch(exchange, this.#patienceMs, () => job.parked);
    if (exchange.signal.aborted) job.cancel();
    if (reply || exchange.signal.aborted || !this.#live.has(job)) return job.ended;
    this.#byHandle.set(job.handle = newHandle(), job);
    this.#awaited.add(job);
    return dataReply(job.describe(this.#outputCharacters));
  }

  /** Withdrawing this request leaves the job running. */
  async wait(handle: string, exchange: Exchange, ms = Infinity): Promise<Reply> {
    const job = this.#find(handle, exchange);
    const reply = await job.watch(exchange, Math.min(ms, this.#patienceMs));
    if (reply) this.#awaited.delete(job);
    return reply ?? dataReply(job.describe(this.#outputCharacters));
  }

  /** Gives what the call had produced when it stopped. */
  cancel(handle: string, exchange: Exchange): Promise<Reply> {
    const job = this.#find(handle, exchange);
    job.cancel();
    this.#awaited.delete(job);
    return job.ended;
  }

  async cancelAll(): Promise<void> {
    await Promise.all([...this.#live].map((job) => (job.cancel(), job.ended)));
  }

  #find(handle: string, { principal }: Exchange): Job {
    const job = this.#byHandle.get(handle) ?? this.#ended.get(principal, handle);
    if (job?.owner === principal) return job;
    throw new ToolCladError("not_found", "you have no job with that handle: it may have expired");
  }
}
