import { ToolCladError } from "../core/errors.ts";

const SLICE_MS = 20;

/** Awaited at each step of long work, it gives calls and signals their turn now and again. */
export type Pace = () => Promise<void> | undefined;

/** The pace rejects once the signal has fired. */
export function startPace(signal: AbortSignal | undefined): Pace {
  let began = performance.now();
  async function rest(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, 0));
    if (signal?.aborted) throw new ToolCladError("cancelled", "interrupted");
    began = performance.now();
  }
  return () => performance.now() - began < SLICE_MS ? undefined : rest();
}
