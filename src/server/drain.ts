/** Lets the calls under way finish before the server stops. */
import { startDeadline } from "../core/async.ts";
import { pause } from "../core/waiting.ts";
import { platform } from "../platform/mod.ts";
import type { Service } from "./service.ts";

/** How long a job's reply waits for its client, which asks again as soon as each wait has ended. */
const FETCH_MS = 5000;
const LOOK_MS = 50;

/** Settles when no call is left, when the time is up, or on a second signal. */
export async function drain(service: Service, seconds: number): Promise<void> {
  service.draining = true;
  const { jobs } = service;
  const impatience = new AbortController();
  const stops = (["SIGTERM", "SIGINT"] as const).map((name) =>
    platform.onSignal(name, () => impatience.abort())
  );
  const deadline = startDeadline(seconds * 1000, impatience.signal);
  const underWay = jobs.list();
  let lastSeenRunning = performance.now();
  while (!deadline.signal.aborted) {
    if (service.hasCalls) lastSeenRunning = performance.now();
    else if (
      !underWay.some((job) => jobs.isAwaited(job)) || performance.now() - lastSeenRunning > FETCH_MS
    ) break;
    await pause(LOOK_MS);
  }
  deadline.dispose();
  for (const stop of stops) stop();
}
