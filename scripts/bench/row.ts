import type { Build } from "./builds.ts";

/** One measurement and its baseline, from the same rounds. */
export interface Figure {
  readonly work: string;
  readonly baseline: string;
  readonly unit: "ms" | "MiB" | "tokens" | "misses";
  readonly measured: number;
  readonly base: number;
  /** The most that `measured / base` should be. */
  readonly target: number;
}

/** Measures one build. It throws if anything that it measured did not succeed. */
export type Row = (build: Build) => Promise<Figure[]>;
