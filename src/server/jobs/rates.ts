import type { Table } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";

const MINUTE_MS = 60_000;

/** Limits on calls, by name, over a sliding minute. */
export class Rates {
  readonly #starts = new Map<string, number[]>();
  readonly #limits: () => Table<number> | undefined;
  readonly #now: () => number;

  constructor(
    limits: () => Table<number> | undefined,
    now: () => number = () => performance.now(),
  ) {
    this.#limits = limits;
    this.#now = now;
  }

  /** Throws if any of the names that a call goes by is at its limit. Gives a way to count it. */
  check(names: readonly string[]): () => void {
    const limits = this.#limits() ?? {};
    const now = this.#now();
    const windows = [...new Set(names)].filter((name) => Object.hasOwn(limits, name)).map(
      (name) => {
        const starts = this.#starts.get(name) ?? [];
        this.#starts.set(name, starts);
        while (starts.length > 0 && starts[0]! <= now - MINUTE_MS) starts.shift();
        const limit = limits[name]!;
        if (starts.length < limit) return starts;
        const seconds = Math.ceil(
          ((starts[starts.length - limit] ?? now) + MINUTE_MS - now) / 1000,
        );
        throw new ToolCladError(
          "busy",
          `${quoted(name)} is limited to ${limit} calls a minute: try again in ${seconds} s`,
        );
      },
    );
    return () => windows.forEach((starts) => starts.push(now));
  }
}
