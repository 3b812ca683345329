import { onAbort } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Limits } from "../../state/state.ts";
import { adjust } from "../shares.ts";

const NO_CAPS: Limits = new Map();

interface Waiter {
  readonly caps: Limits;
  start(): void;
  refuse(error: Error): void;
}

/**
 * A bound on the calls that run at once, with a bounded queue in front of it. One caller may use
 * all of both while it is alone, and gives way as soon as another comes.
 */
export class Slots {
  /** Each caller's waiting calls, oldest first. The caller that was served last comes last. */
  readonly #queues = new Map<string, Waiter[]>();
  readonly #running = new Map<string, number>();
  readonly #underCap = new Map<string, number>();
  readonly #size: number;
  readonly #queueSize: number;
  #taken = 0;
  #queued = 0;

  constructor(size: number, queueSize: number) {
    this.#size = size;
    this.#queueSize = queueSize;
  }

  /**
   * Takes a slot, or else a place in the queue and gives a promise. If the queue is full, the
   * caller with the most calls is refused: here, or through its newest promise.
   */
  take(signal: AbortSignal, caller = "", caps = NO_CAPS): Promise<void> | undefined {
    const cancelled = (): Error => new ToolCladError("cancelled", "cancelled before it started");
    if (signal.aborted) throw cancelled();
    if (this.#fits(caps)) return void this.#count(caller, caps, 1);
    if (this.#queued >= this.#queueSize) this.#makeRoomFor(caller);
    return new Promise((resolve, reject) => {
      const queue = this.#queues.get(caller) ?? [];
      const leave = (): void => {
        stopListening();
        queue.splice(queue.indexOf(waiter), 1);
        if (queue.length === 0) this.#queues.delete(caller);
        this.#queued--;
      };
      const waiter: Waiter = {
        caps,
        start: () => (leave(), resolve()),
        refuse: (error) => (leave(), reject(error)),
      };
      const stopListening = onAbort(signal, () => waiter.refuse(cancelled()));
      queue.push(waiter);
      this.#queues.set(caller, queue);
      this.#queued++;
    });
  }

  /** Hands free slots to the waiting caller with the fewest calls running. Equals take turns. */
  release(caller = "", caps = NO_CAPS): void {
    this.#count(caller, caps, -1);
    for (let next; (next = this.#next()) !== undefined;) {
      const queue = this.#queues.get(next)!;
      this.#count(next, queue[0]!.caps, 1);
      queue[0]!.start();
      if (this.#queues.delete(next)) this.#queues.set(next, queue);
    }
  }

  #next(): string | undefined {
    let next: string | undefined;
    for (const [name, [first]] of this.#queues) {
      if (!this.#fits(first!.caps)) continue;
      if (next === undefined || this.#runningFor(name) < this.#runningFor(next)) next = name;
    }
    return next;
  }

  #fits(caps: Limits): boolean {
    return this.#taken < this.#size &&
      [...caps].every(([name, most]) => (this.#underCap.get(name) ?? 0) < most);
  }

  #runningFor(caller: string): number {
    return this.#running.get(caller) ?? 0;
  }

  #count(caller: string, caps: Limits, change: number): void {
    adjust(this.#running, caller, change);
    for (const name of caps.keys()) adjust(this.#underCap, name, change);
    this.#taken += change;
  }

  #makeRoomFor(caller: string): void {
    const busy = new ToolCladError(
      "busy",
      `the server is at its limit of ${this.#size} running and ${this.#queueSize} queued ` +
        "calls: try again when one has ended",
    );
    const load = (name: string): number =>
      this.#runningFor(name) + (this.#queues.get(name)?.length ?? 0);
    let heaviest: string | undefined;
    for (const name of this.#queues.keys()) {
      if (heaviest === undefined || load(name) > load(heaviest)) heaviest = name;
    }
    if (heaviest === undefined || load(heaviest) <= load(caller) + 1) throw busy;
    this.#queues.get(heaviest)!.at(-1)!.refuse(busy);
  }
}
