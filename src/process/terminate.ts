/** Ending a program and all that it started. */
import type { Child } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { descendantsOf } from "./proc.ts";

const DEFAULT_GRACE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Enough turns of the event loop to empty the largest pipe. */
const DRAIN_TURNS = 40;
const DRAIN_TURN_MS = 2;

/** How long a program has between SIGTERM and SIGKILL. */
export function graceMs(): number {
  const text = platform.env("TOOLCLAD_KILL_GRACE_MS") ?? "";
  return /^\d+$/.test(text) ? Math.min(Number(text), LONGEST_TIMER_MS) : DEFAULT_GRACE_MS;
}

/** bwrap would die of SIGTERM and take the sandbox with it, so only what it holds is signalled. */
function signalInsideSandbox(bwrap: number): void {
  // The first is the sandbox's init process. If it is alone, the tool has not started.
  const [, ...inside] = descendantsOf(bwrap);
  if (inside.length === 0) platform.kill(-bwrap, "SIGKILL");
  for (const pid of inside) platform.kill(pid, "SIGTERM");
}

/** Sends SIGTERM, and resolves once the program and its pipes have ended or the grace is over. */
export function askToEnd(child: Child, confined: boolean): Promise<void> {
  if (confined) signalInsideSandbox(child.pid);
  else platform.kill(-child.pid, "SIGTERM");
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, graceMs());
    // Open pipes mean that a descendant is still tidying up, and the grace is for it too.
    Promise.all([child.exited, child.drained]).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/**
 * Reads what an ended program left in its pipes. A descendant that left the group may hold them
 * for ever, so the wait is bounded: in turns and not in time, or a busy host would lose output.
 */
export async function drain(child: Child): Promise<void> {
  let turns = 0;
  const nextTurn = (): void => {
    if (++turns < DRAIN_TURNS) clearTimer = platform.startTimer(nextTurn, DRAIN_TURN_MS);
    else child.release();
  };
  let clearTimer = platform.startTimer(nextTurn, DRAIN_TURN_MS);
  await child.drained;
  clearTimer();
}
