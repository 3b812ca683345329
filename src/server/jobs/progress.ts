import type { Progress } from "../../backends/runner.ts";

const BEAT_MS = 1000;
/** Progress must rise with every notice. So small a step leaves a proxied server's figures alone. */
const LEAST_STEP = 0.001;

export interface Heartbeat {
  /** Passes on the progress that a tool reported. */
  relay(progress: Progress): void;
  stop(): void;
}

/** Keeps a request alive while another replica does its work. */
export function meanwhile<T>(
  send: ((progress: Progress) => void) | undefined,
  work: Promise<T>,
): Promise<T> {
  const heartbeat = send && startHeartbeat(send, () => "on another replica");
  return work.finally(heartbeat?.stop);
}

/** Sends a sign of life every second, for as long as a request waits for a call. */
export function startHeartbeat(send: (progress: Progress) => void, say: () => string): Heartbeat {
  let last: Progress | undefined;
  const next = (): number => last ? Number((last.progress + LEAST_STEP).toFixed(6)) : 0;
  const relay = (progress: Progress): void => {
    const rises = !last || progress.progress > last.progress;
    send(last = rises ? progress : { ...progress, progress: next() });
  };
  const timer = setInterval(
    () => relay({ progress: next() || LEAST_STEP, total: last?.total, message: say() }),
    BEAT_MS,
  );
  return { relay, stop: () => clearInterval(timer) };
}
