import { HandleStore } from "../../state/handles.ts";
import type { Records, State, Topic } from "../../state/state.ts";
import { dataReply } from "../results/replies.ts";
import {
  type JobSummary,
  lastKnown,
  lookUpFailed,
  newJobHandle,
  noSuchJob,
  replicaOf,
  unknownOutcome,
} from "./elsewhere.ts";
import { Job, type Reply, type Watching } from "./job.ts";
import { meanwhile } from "./progress.ts";

const MOST_OUTPUT_CHARACTERS = 2000;
const KEPT = { count: 1000, bytes: 16 * 1024 * 1024, lifetimeMs: 60 * 60_000 };
/** A long job's summary is written again this often, so that it never expires. */
const REWRITE_MS = 60_000;
/** How much longer than its wait another replica may take to answer. */
const ANSWER_MS = 5000;

/** A client's wish to hear of a job within `ms`, and perhaps to stop it first. */
interface Wish {
  readonly handle: string;
  readonly principal: string;
  readonly ms: number;
  readonly cancel: boolean;
}

/** Every call under way, and for a while the replies of those that outlived their request. */
export class Jobs {
  readonly #live = new Set<Job>();
  readonly #byHandle = new Map<string, Job>();
  readonly #records: Records<JobSummary | { reply: Reply }>;
  /** Replies that would end with this process, and have not been fetched yet. */
  readonly #unfetched = new HandleStore<true>(KEPT);
  readonly #replica: string | undefined;
  readonly #others: Topic<Wish, Reply> | undefined;
  readonly #patienceMs: number;
  readonly #outputCharacters: number;

  /** `budget` is the most bytes of one reply. */
  constructor(patienceMs: number, budget: number, state: State) {
    this.#patienceMs = patienceMs;
    // There are two streams, and JSON can make six bytes of a character.
    this.#outputCharacters = Math.min(MOST_OUTPUT_CHARACTERS, Math.floor(budget / 16));
    this.#records = state.records("job", KEPT);
    this.#replica = state.fleet?.id;
    this.#others = state.fleet?.topic(
      "job",
      (wish: Wish, { signal }) => this.#grant(wish, { ...wish, signal, sendProgress: undefined }),
    );
  }

  /** The calls under way in this process, oldest first. */
  list(): Job[] {
    return [...this.#live];
  }

  isAwaited({ owner, handle = "" }: Job): boolean {
    return this.#unfetched.get(owner, handle) ?? false;
  }

  cancelOf(owner: string): void {
    for (const job of this.#live) if (job.owner === owner) job.cancel();
  }

  /** Gives the reply of `work`, which must not reject, or a job handle if that takes too long. */
  async start(
    tool: string,
    exchange: Watching,
    work: (job: Job) => Promise<Reply>,
  ): Promise<Reply> {
    const job = new Job(exchange.principal, tool);
    this.#live.add(job);
    work(job).then((reply) => this.#end(job, reply));
    const reply = await job.watch(exchange, this.#patienceMs, () => job.parked);
    if (exchange.signal.aborted) job.cancel();
    if (reply || exchange.signal.aborted || !this.#live.has(job)) return job.ended;
    this.#byHandle.set(job.handle = newJobHandle(this.#replica), job);
    const timer = setInterval(() => this.#publish(job), REWRITE_MS);
    job.ended.then(() => clearInterval(timer));
    const described = dataReply(job.describe(this.#outputCharacters));
    await this.#publish(job);
    return described;
  }

  /** The job's tool is about to start. */
  started(job: Job, scanId: string): void {
    job.scanId = scanId;
    this.#publish(job);
  }

  /** Withdrawing this request leaves the job running. */
  wait(handle: string, exchange: Watching, ms = Infinity): Promise<Reply> {
    const { principal } = exchange;
    const wish = { handle, principal, ms: Math.min(ms, this.#patienceMs), cancel: false };
    return this.#grant(wish, exchange);
  }

  /** Gives what the call had produced when it stopped. */
  cancel(handle: string, exchange: Watching): Promise<Reply> {
    const { principal } = exchange;
    return this.#grant({ handle, principal, ms: this.#patienceMs, cancel: true }, exchange);
  }

  async cancelAll(): Promise<void> {
    await Promise.all([...this.#live].map((job) => (job.cancel(), job.ended)));
  }

  /** Tells the other replicas of a job that has been handed out. */
  #publish(job: Job): Promise<void> | undefined {
    const { owner, handle, status, tool, scanId: scan_id } = job;
    if (this.#replica === undefined || handle === undefined || !this.#live.has(job)) return;
    return this.#records.put(owner, handle, { status, tool, scan_id });
  }

  #end(job: Job, reply: Reply): void {
    const { owner, handle } = job;
    this.#live.delete(job);
    if (handle !== undefined) {
      this.#byHandle.delete(handle);
      this.#records.put(owner, handle, { reply });
      if (this.#replica === undefined) this.#unfetched.put(owner, true, 0, handle);
    }
    job.end(reply);
  }

  async #grant(wish: Wish, watching: Watching): Promise<Reply> {
    const job = this.#byHandle.get(wish.handle);
    if (job?.owner !== wish.principal) return this.#lookUp(wish, watching).catch(lookUpFailed);
    if (wish.cancel) job.cancel();
    const reply = await (wish.cancel ? job.ended : job.watch(watching, wish.ms));
    if (reply) this.#unfetched.delete(wish.handle);
    return reply ?? dataReply(job.describe(this.#outputCharacters));
  }

  /** A job that has ended, or is another replica's. */
  async #lookUp(wish: Wish, { signal, sendProgress }: Watching): Promise<Reply> {
    const { principal, handle } = wish;
    const found = await this.#records.get(principal, handle);
    if (found && "reply" in found) {
      this.#unfetched.delete(handle);
      return found.reply;
    }
    const replica = this.#others && replicaOf(handle);
    if (!replica || !found && replica === this.#replica) throw noSuchJob();
    const asking = this.#others!.ask(replica, wish, wish.ms + ANSWER_MS, signal);
    const heard = await meanwhile(sendProgress, asking);
    if ("answer" in heard) return heard.answer;
    // Its replica may have stored the reply before it went.
    const latest = await this.#records.get(principal, handle) ?? found;
    if (!latest) throw noSuchJob(heard.silent);
    if ("reply" in latest) return latest.reply;
    return (heard.silent === "gone" ? unknownOutcome : lastKnown)(latest, handle);
  }
}
