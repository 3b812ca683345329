/** How a call ends badly, in the same words for every backend. */
import type { Outcome } from "./runner.ts";

/** A status other than `success`, and its reason. */
export interface Failure {
  readonly status: "timeout" | "error";
  readonly error: string;
}

export const CANCELLED: Failure = { status: "error", error: "the call was cancelled" };

export function timedOutAfter(ms: number): Failure {
  return { status: "timeout", error: `timed out after ${ms / 1000} s` };
}

/** The outcome of a failure that left no output. */
export function failed(failure: Failure): Outcome {
  return { ...failure, output: new Uint8Array() };
}
