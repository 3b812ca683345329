/** Looks after the evidence root for as long as the server runs. */
import { messageOf } from "../core/errors.ts";
import { removeLeftovers } from "../evidence/leftovers.ts";
import { startPace } from "../evidence/pace.ts";
import { Retention } from "../evidence/retention.ts";
import { evidenceRoot } from "../evidence/root.ts";
import type { Config } from "../project/config/keys.ts";
import { type Log, rarely } from "./log.ts";

const RETENTION_MS = 1000;
/** Another replica, or a `run`, can be killed at any time. */
const LEFTOVERS_MS = 60_000;

/** Settles once what earlier processes left is gone. A failure is logged, and tried again later. */
export async function startUpkeep(
  config: () => Config,
  log: Log,
): Promise<{ stop(): Promise<void> }> {
  const stopping = new AbortController();
  const complain = rarely(log.warn);
  let sweeps = 0;
  let retention: Retention | undefined;

  async function sweep(): Promise<void> {
    const count = await removeLeftovers(evidenceRoot(config()), sweeps++ === 0);
    if (count > 0) log.info("leftovers_removed", { count });
  }

  async function expire(): Promise<void> {
    const root = evidenceRoot(config());
    if (retention?.root !== root) retention = new Retention(root);
    const deleted = await retention.apply(config(), startPace(stopping.signal));
    if (deleted) log[deleted.damaged > 0 ? "warn" : "info"]("outputs_expired", deleted);
  }

  function repeat(work: () => Promise<void>, ms: number): { current(): Promise<void> } {
    let timer: ReturnType<typeof setTimeout>;
    let current: Promise<void>;
    const run = (): void => {
      current = work().catch((thrown) => {
        if (!stopping.signal.aborted) complain("upkeep_failed", { message: messageOf(thrown) });
      }).then(() => void (timer = stopping.signal.aborted ? timer : setTimeout(run, ms)));
    };
    stopping.signal.addEventListener("abort", () => clearTimeout(timer));
    run();
    return { current: () => current };
  }

  const sweeping = repeat(sweep, LEFTOVERS_MS);
  const expiring = repeat(expire, RETENTION_MS);
  await sweeping.current();
  return {
    async stop() {
      stopping.abort();
      await Promise.all([sweeping.current(), expiring.current()]);
    },
  };
}
