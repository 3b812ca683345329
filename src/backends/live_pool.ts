/** Keeps terminals and browsers between calls: one for each caller and manifest. */
import { anySignal, deferred, startDeadline, untilAborted } from "../core/async.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import { CANCELLED, failed, type Failure, timedOutAfter } from "./failure.ts";
import type { Outcome, Plan } from "./runner.ts";

/** How long a session or a browser may live. */
export type Lifetime = Readonly<
  Record<`${"startup" | "idle" | "session"}_timeout_seconds` | "max_interactions", number>
>;

/** Something that outlives a call. */
export interface Live {
  /** False once it has died or been ended. */
  alive(): boolean;
  /** Ends it and frees all that it holds. Called once by the pool, even if it has died. */
  end(): Promise<void>;
}

/** One command's sole use of a live thing. */
export interface Turn<T> {
  readonly live: T;
  /** Counts this command, from 1. */
  readonly interactionCount: number;
  /** Set on the first command of a replacement: why the one before it ended. */
  readonly lost: string | undefined;
  /** Fires on the call's deadline, on cancellation and when the lifetime is over. */
  readonly signal: AbortSignal;
  /** What to report once `signal` has fired. */
  interruption(): Failure;
}

/** A call, as the pool sees it. */
export interface Job<T> {
  readonly plan: Plan;
  readonly lifetime: Lifetime;
  readonly signal: AbortSignal | undefined;
  /** Must reject soon after `signal` fires, and leave nothing behind when it rejects. */
  start(sessionId: string, signal: AbortSignal): Promise<T>;
  /** Must settle soon after `turn.signal` fires. The pool adds `sessionId` to the outcome. */
  use(turn: Turn<T>): Promise<Outcome>;
}

interface Held<T> {
  readonly live: T;
  readonly id: string;
  /** The manifest and launch that it was started from. */
  readonly recipe: string;
  /** Fires when it is retired, with the `Failure` of a command that is then running. */
  readonly over: AbortController;
  readonly totalTimer: ReturnType<typeof setTimeout>;
  idleTimer?: ReturnType<typeof setTimeout>;
  count: number;
}

interface Slot<T> {
  /** Settles when every call so far has had its turn. */
  tail: Promise<unknown>;
  calls: number;
  held?: Held<T> | undefined;
  lost?: string | undefined;
}

const CLOSED: Failure = { status: "error", error: "the toolbox was closed" };
const REMOVED: Failure = { status: "error", error: "its manifest was removed" };
/** Slots that only remember a lost session are forgotten past this many. */
const MAX_SLOTS = 4096;

const timedOut = (error: string): Failure => ({ status: "timeout", error });
const keyOf = (plan: Plan): string => JSON.stringify([plan.principal, plan.operation.tool.name]);
/** Less what it may reach, which each command adds to without a restart. */
const recipeOf = (plan: Job<unknown>["plan"]): string =>
  JSON.stringify(
    [plan.operation.source.text, plan.request.launch],
    (key, value) => key === "reach" ? Boolean(value) : value,
  );

/** Starts live things on first use, gives calls their turn, and enforces each `Lifetime`. */
export class LivePool<T extends Live> {
  readonly #slots = new Map<string, Slot<T>>();
  readonly #ending = new Set<Promise<void>>();
  readonly #closed = new AbortController();
  readonly #capacity: number;
  #open = 0;

  /** Past `capacity` live things, a call that needs another is refused as `busy`. */
  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The live thing that this plan would use, if it is running. */
  peek(plan: Job<T>["plan"]): T | undefined {
    const held = this.#slots.get(keyOf(plan))?.held;
    return held?.recipe === recipeOf(plan) && held.live.alive() ? held.live : undefined;
  }

  /**
   * The plan's timeout covers the wait for a turn and the command; start-up has its own. Only a
   * `ToolCladError` is thrown: any other failure of `start` or `use` becomes an outcome.
   */
  async run(job: Job<T>): Promise<Outcome> {
    const slot = this.#slotFor(keyOf(job.plan));
    const [before, done, queued] = [slot.tail, deferred(), performance.now()];
    slot.tail = before.then(() => done.promise);
    slot.calls++;
    const stop = anySignal(job.signal, this.#closed.signal);
    const wait = startDeadline(job.plan.timeoutMs, stop.signal);
    try {
      const waited = await untilAborted(before, wait.signal).then(() => true, () => false);
      const leftMs = job.plan.timeoutMs - (performance.now() - queued);
      if (stop.signal.aborted) return failed(this.#stopped());
      if (!waited) return failed(timedOut("timed out behind an earlier command; nothing was sent"));
      const held = this.#current(slot, job) ?? await this.#start(slot, job, stop.signal);
      return "live" in held ? await this.#use(slot, held, job, leftMs) : failed(held);
    } finally {
      wait.dispose();
      stop.dispose();
      slot.calls--;
      done.resolve();
    }
  }

  /** Ends the live things of every other tool, each after the calls that are waiting for it. */
  keepOnly(tools: ReadonlySet<string>): void {
    for (const [key, slot] of this.#slots) {
      const [, tool] = JSON.parse(key) as [string, string];
      if (!tools.has(tool)) slot.tail = slot.tail.then(() => this.#retire(slot, REMOVED));
    }
  }

  /** Ends everything, and lets no call start anything again. */
  async close(): Promise<void> {
    this.#closed.abort();
    for (const slot of this.#slots.values()) this.#retire(slot, CLOSED);
    await Promise.all([...this.#slots.values()].map((slot) => slot.tail));
    await Promise.all(this.#ending);
  }

  #stopped(): Failure {
    return this.#closed.signal.aborted ? CLOSED : CANCELLED;
  }

  #slotFor(key: string): Slot<T> {
    for (const [other, slot] of this.#slots) {
      if (this.#slots.size <= MAX_SLOTS) break;
      if (!slot.held && slot.calls === 0) this.#slots.delete(other);
    }
    if (!this.#slots.has(key)) this.#slots.set(key, { tail: Promise.resolve(), calls: 0 });
    return this.#slots.get(key)!;
  }

  #current(slot: Slot<T>, job: Job<T>): Held<T> | undefined {
    this.#retireIfDead(slot);
    if (slot.held && slot.held.recipe !== recipeOf(job.plan)) {
      this.#retire(slot, { status: "error", error: "its manifest or settings changed" });
    }
    return slot.held;
  }

  async #start(slot: Slot<T>, job: Job<T>, stop: AbortSignal): Promise<Held<T> | Failure> {
    for (const other of this.#slots.values()) if (other.calls === 0) this.#retireIfDead(other);
    if (this.#open >= this.#capacity) {
      throw new ToolCladError("busy", `${this.#capacity} sessions are open; wait for one to end`);
    }
    const { startup_timeout_seconds: startup, session_timeout_seconds: total } = job.lifetime;
    const deadline = startDeadline(startup * 1000, stop);
    const id = `session-${platform.randomHex(16)}`;
    this.#open++;
    try {
      const live = await job.start(id, deadline.signal);
      const expired = timedOut(`the session reached session_timeout_seconds (${total})`);
      const totalTimer = setTimeout(() => this.#retire(slot, expired), total * 1000);
      const over = new AbortController();
      slot.held = { live, id, recipe: recipeOf(job.plan), over, totalTimer, count: 0 };
      if (this.#closed.signal.aborted) this.#retire(slot, CLOSED);
      return slot.held ?? CLOSED;
    } catch (thrown) {
      this.#open--;
      if (thrown instanceof ToolCladError) throw thrown;
      if (stop.aborted) return this.#stopped();
      return deadline.expired()
        ? timedOut(`not ready within startup_timeout_seconds (${startup}): ${messageOf(thrown)}`)
        : { status: "error", error: `could not start: ${messageOf(thrown)}` };
    } finally {
      deadline.dispose();
    }
  }

  async #use(slot: Slot<T>, held: Held<T>, job: Job<T>, leftMs: number): Promise<Outcome> {
    const { max_interactions: most, idle_timeout_seconds: idle } = job.lifetime;
    if (held.count >= most) {
      const reason = `the session reached max_interactions (${most})`;
      this.#retire(slot, { status: "error", error: reason });
      const error = `${reason} and has been ended; nothing was sent`;
      return { ...failed({ status: "error", error }), sessionId: held.id };
    }
    clearTimeout(held.idleTimer);
    const stop = anySignal(job.signal, held.over.signal);
    const deadline = startDeadline(leftMs, stop.signal);
    const interruption = (): Failure =>
      deadline.expired()
        ? timedOutAfter(job.plan.timeoutMs)
        : held.over.signal.reason as Failure | undefined ?? CANCELLED;
    const { signal } = deadline;
    const { lost } = slot;
    slot.lost = undefined;
    try {
      const turn = { live: held.live, interactionCount: ++held.count, lost, signal, interruption };
      return { ...await job.use(turn), sessionId: held.id };
    } catch (thrown) {
      if (thrown instanceof ToolCladError) {
        held.count--;
        slot.lost ??= lost;
        throw thrown;
      }
      const failure: Failure = { status: "error", error: messageOf(thrown) };
      return { ...failed(signal.aborted ? interruption() : failure), sessionId: held.id };
    } finally {
      deadline.dispose();
      stop.dispose();
      this.#retireIfDead(slot);
      const unused = timedOut(`the session reached idle_timeout_seconds (${idle})`);
      if (slot.held) held.idleTimer = setTimeout(() => this.#retire(slot, unused), idle * 1000);
    }
  }

  #retireIfDead(slot: Slot<T>): void {
    if (slot.held?.live.alive() === false) {
      this.#retire(slot, { status: "error", error: "the session had ended" });
    }
  }

  #retire(slot: Slot<T>, why: Failure): void {
    const { held } = slot;
    if (!held) return;
    slot.held = undefined;
    slot.lost = why.error;
    this.#open--;
    clearTimeout(held.totalTimer);
    clearTimeout(held.idleTimer);
    held.over.abort(why);
    // No caller is waiting to hear that cleaning up failed.
    const ending = held.live.end().catch(() => {}).finally(() => this.#ending.delete(ending));
    this.#ending.add(ending);
  }
}
