/** Interleaved rounds and medians, so that a noisy moment falls on every contender alike. */

export function median(samples: readonly number[]): number {
  const sorted = [...samples].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/** A contender whose sample is the milliseconds that `work` takes. */
export function timed(work: () => unknown): () => Promise<number> {
  return async () => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
}

export interface Rounds {
  readonly rounds: number;
  /** Rounds that come first and are thrown away. */
  readonly warmUp?: number;
}

/** Runs each contender once a round, a different one first each time. */
export async function interleave<Name extends string, Sample>(
  { rounds, warmUp = 0 }: Rounds,
  contenders: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = {} as Record<Name, Sample[]>;
  for (let round = 0; round < warmUp + rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length]!;
      const sample = await contenders[name]();
      if (round >= warmUp) (samples[name] ??= []).push(sample);
    }
  }
  return samples;
}

/** Each contender's median over interleaved rounds. */
export async function medians<Name extends string>(
  rounds: Rounds,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const samples = Object.entries<number[]>(await interleave(rounds, contenders));
  const entries = samples.map(([name, values]) => [name, median(values)]);
  return Object.fromEntries(entries);
}
