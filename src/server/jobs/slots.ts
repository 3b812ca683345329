import { ToolCladError } from "../../core/errors.ts";

/** A bound on the calls that run at once, with a bounded queue in front of it. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  readonly #size: number;
  readonly #queueSize: number;
  #taken = 0;

  constructor(size: number, queueSize: number) {
    this.#size = size;
    this.#queueSize = queueSize;
  }

  /** Takes a slot, or else a place in the queue and gives a promise. Throws if that is full too. */
  take(signal: AbortSignal): Promise<void> | undefined {
    const cancelled = (): Error => new ToolCladError("cancelled", "cancelled before it started");
    if (signal.aborted) throw cancelled();
    if (this.#taken < this.#size) return void this.#taken++;
    if (this.#waiting.size >= this.#queueSize) {
      throw new ToolCladError(
        "busy",
        `the server is at its limit of ${this.#size} running and ${this.#queueSize} queued ` +
          "calls: try again when one has ended",
      );
    }
    return new Promise((resolve, reject) => {
      const start = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(cancelled());
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.add(start);
    });
  }

  /** Hands the slot to the call that has waited longest. */
  release(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#taken--;
    this.#waiting.delete(next);
    next();
  }
}
