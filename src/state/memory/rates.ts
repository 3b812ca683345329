import { limitReached, MINUTE_MS } from "../limit_reached.ts";
import type { Limits } from "../state.ts";

/** Limits on calls, by name, over a sliding minute. */
export class Rates {
  readonly #starts = new Map<string, number[]>();
  readonly #now: () => number;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  /** Throws if any of the limits has been reached. */
  check(limits: Limits): void {
    const now = this.#now();
    for (const [name, limit] of limits) {
      const starts = this.#starts.get(name) ?? [];
      this.#starts.set(name, starts);
      while (starts.length > 0 && starts[0]! <= now - MINUTE_MS) starts.shift();
      if (starts.length < limit) continue;
      throw limitReached([name, limit], (starts[starts.length - limit] ?? now) + MINUTE_MS - now);
    }
  }

  /** Checks, and then counts a call. Gives what takes the count back. */
  count(limits: Limits): () => void {
    this.check(limits);
    const now = this.#now();
    const windows = [...limits.keys()].map((name) => this.#starts.get(name)!);
    for (const starts of windows) starts.push(now);
    return () => {
      for (const starts of windows) if (starts.includes(now)) starts.splice(starts.indexOf(now), 1);
    };
  }
}
