/**
 * Starting a program, taking in its output and hashing it each hold the thread only briefly, but
 * dozens of calls can do so in one turn of the event loop. Such steps share a ration for each turn.
 */

import { nextTurn } from "../core/next_turn.ts";

const RATION_MS = 10;
/** Many programs start far sooner back to back than with other work between them. */
let startRationMs = 10 * RATION_MS;
const HASH_STEP_BYTES = 1024 * 1024;

/** The first steps also load the runtime's own code, and waiting for a turn would load yet more. */
let spent = -4 * RATION_MS;
let nextRation: Promise<void> | undefined;

/** For a server, which must keep answering while it starts many programs. */
export function keepTurnsShort(): void {
  startRationMs = RATION_MS;
}

/** If the ration is used up, gives a promise of the next one. */
export function overRation(rationMs = RATION_MS): Promise<void> | undefined {
  if (spent < rationMs) return undefined;
  return nextRation ??= new Promise((resolve) =>
    nextTurn(() => {
      [spent, nextRation] = [0, undefined];
      resolve();
    })
  );
}

/** Does a step now, and counts it against the ration. */
export function counted<T>(step: () => T): T {
  const start = performance.now();
  try {
    return step();
  } finally {
    spent += performance.now() - start;
  }
}

/** Does a step as soon as the ration allows. */
async function paced<T>(step: () => T, rationMs = RATION_MS): Promise<T> {
  for (let wait; (wait = overRation(rationMs));) await wait;
  return counted(step);
}

/** Starts a program as soon as the ration allows. */
export function pacedStart<T>(start: () => T): Promise<T> {
  return paced(start, startRationMs);
}

/** Whether to hash in steps. WebCrypto would first copy all of it, on this thread. */
export function hashesInSteps(data: Uint8Array): boolean {
  return data.length > HASH_STEP_BYTES;
}

export async function hashInSteps(
  hash: { update(data: Uint8Array): unknown; digest(encoding: "hex"): string },
  data: Uint8Array,
): Promise<string> {
  for (let at = 0; at < data.length; at += HASH_STEP_BYTES) {
    await paced(() => hash.update(data.subarray(at, at + HASH_STEP_BYTES)));
  }
  return hash.digest("hex");
}
