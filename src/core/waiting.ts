/** Bounded waits that leave no timer behind. */
import { deferred, onAbort } from "./async.ts";

/** Ends early, and without an error, if the signal fires. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  const stopped = deferred();
  const stopListening = onAbort(signal, stopped.resolve);
  return waitAtMost(ms, stopped.promise).then(stopListening);
}

/** Waits until `work` has ended, well or badly, or the time is up. Never rejects. */
export function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    work.then(finish, finish);
  });
}
