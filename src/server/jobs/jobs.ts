import { ToolCladError } from "../../core/errors.ts";
import { jsonBytes } from "../results/budget.ts";
import type { Exchange } from "../exchange.ts";
import { HandleStore, newHandle } from "../results/handles.ts";
import { Job, type Reply } from "./job.ts";
import { dataReply } from "../results/replies.ts";

/** Every call under way, and for a while the replies of those that outlived their request. */
export class Jobs {
  readonly #live = new Set<Job>();
  readonly #byHandle = new Map<string, Job>();
  readonly #ended = new HandleStore<Job>({
    count: 1000,
    bytes: 16 * 1024 * 1024,
    lifetimeMs: 60 * 60_000,
  });
  readonly #patienceMs: number;

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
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
    return dataReply(job.describe());
  }

  /** Withdrawing this request leaves the job running. */
  async wait(handle: string, exchange: Exchange, ms = Infinity): Promise<Reply> {
    const job = this.#find(handle, exchange);
    return await job.watch(exchange, Math.min(ms, this.#patienceMs)) ?? dataReply(job.describe());
  }

  /** Gives what the call had produced when it stopped. */
  cancel(handle: string, exchange: Exchange): Promise<Reply> {
    const job = this.#find(handle, exchange);
    job.cancel();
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
