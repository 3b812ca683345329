/** Deno's first `setTimeout` loads much of its Node support, which takes longer than a quick tool. */
import type { Platform } from "./interface.ts";
import { startTimer as startPlainTimer } from "./timer.ts";

/** A signal's timer loads nothing, but cannot be cleared. So it serves only this early on. */
const EARLY_UNTIL_MS = performance.now() + 250;

export const startTimer: Platform["startTimer"] = (run, ms) => {
  const earlyMs = Math.floor(Math.min(ms, EARLY_UNTIL_MS - performance.now()));
  if (earlyMs <= 0 || Deno.version.deno.startsWith("1.")) return startPlainTimer(run, ms);
  const signal = AbortSignal.timeout(earlyMs);
  let clear = (): void => void (signal.onabort = null);
  signal.onabort = () => earlyMs < ms ? clear = startPlainTimer(run, ms - earlyMs) : run();
  return () => clear();
};
