import { ToolCladError } from "../core/errors.ts";
import { takeTurns, type Turn } from "../output/turns.ts";

/** Awaited at each step of long work, it gives calls and signals their turn now and again. */
export type Pace = Turn;

/** The pace rejects once the signal has fired. */
export function startPace(signal: AbortSignal | undefined): Pace {
  const turn = takeTurns();
  return () =>
    turn()?.then(() => {
      if (signal?.aborted) throw new ToolCladError("cancelled", "interrupted");
    });
}
