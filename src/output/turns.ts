import { nextTurn } from "../core/next_turn.ts";

/** To await within long work: now and then it lets other calls have a turn. */
export type Turn = () => Promise<void> | undefined;

const TURN_MS = 8;

export function takeTurns(): Turn {
  let began = performance.now();
  return () => {
    if (performance.now() - began < TURN_MS) return undefined;
    return new Promise<void>(nextTurn).then(() => void (began = performance.now()));
  };
}

/** For work that has its thread to itself. */
export const noTurns: Turn = () => undefined;
