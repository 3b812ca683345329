/** Stand-ins for promise and signal features that Node 20 or the fallback runtime lack. */

export interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
  reject(reason: unknown): void;
}

/** A promise together with the means to settle it. */
export function deferred<T = void>(): Deferred<T> {
  let resolve!: (value: T) => void;
  let reject!: (reason: unknown) => void;
  const promise = new Promise<T>((onValue, onError) => [resolve, reject] = [onValue, onError]);
  return { promise, resolve, reject };
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `action` when the signal fires, or at once if it has. Returns the function that stops
 * waiting. All waiters share one listener, since Node warns of a leak past ten on a signal.
 */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  if (!signal || signal.aborted) return () => {};
  const waiting = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, waiting);
    signal.addEventListener("abort", () => waiting.forEach((waiter) => waiter()), { once: true });
  }
  waiting.add(action);
  return () => void waiting.delete(action);
}

/** A signal that fires when any of these does. `dispose` lets go of the long-lived ones. */
export function anySignal(
  ...signals: (AbortSignal | undefined)[]
): { signal: AbortSignal; dispose(): void } {
  const controller = new AbortController();
  const stops = signals.map((signal) => onAbort(signal, () => controller.abort(signal!.reason)));
  return { signal: controller.signal, dispose: () => stops.forEach((stop) => stop()) };
}

/** A deadline joined with the caller's signal. */
export interface Deadline {
  readonly signal: AbortSignal;
  /** Whether the time ran out, as against the caller cancelling. */
  expired(): boolean;
  dispose(): void;
}

export function startDeadline(ms: number, cancel?: AbortSignal): Deadline {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(), ms);
  const joined = anySignal(clock.signal, cancel);
  return {
    signal: joined.signal,
    expired: () => clock.signal.aborted,
    dispose() {
      clearTimeout(timer);
      joined.dispose();
    },
  };
}

/** Settles as `work` does, or rejects as soon as the signal fires. */
export function untilAborted<T>(work: T | Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    const stop = onAbort(signal, () => reject(signal.reason));
    Promise.resolve(work).then(resolve, reject).finally(stop);
  });
}
