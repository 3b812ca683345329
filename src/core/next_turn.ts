/** Runs a function once the event loop has had a turn. A timer, where it must do, costs 1 ms more. */
export function nextTurn(run: () => void): void {
  const { setImmediate = setTimeout } = globalThis as { setImmediate?: (run: () => void) => void };
  setImmediate(run);
}
