/** A server's state, which is chosen once, when it starts. A replica also copies its ledger there. */
import { ToolCladError } from "../core/errors.ts";
import { evidenceRoot } from "../evidence/root.ts";
import type { Project } from "../project/types.ts";
import { openState } from "../state/open.ts";
import type { Limits, State } from "../state/state.ts";
import type { Log } from "./log.ts";

const CHANGED = "[state] in toolclad.toml has changed since this server started: restart it";

/** If `[state]` changes later, the limits and locks that it asks for cannot be applied. */
export async function openServerState(project: () => Project, log: Log): Promise<State> {
  const chosen = project().config.state?.postgres;
  const state = await openState(project, {
    join: true,
    onChange: (fault) =>
      fault ? log.error("database_away", { message: fault.message }) : log.info("database_back"),
  });
  const copying = state.fleet && (await import("../state/ledger/copying.ts"))
    .startCopying(state.fleet.database, () => evidenceRoot(project().config), log.warn);
  const changed = (): ToolCladError | undefined =>
    project().config.state?.postgres === chosen
      ? undefined
      : new ToolCladError("guard_unavailable", CHANGED);
  const unlessChanged = <T>(work: () => Promise<T>, limits?: Limits): Promise<T> => {
    const fault = limits?.size !== 0 && changed();
    return fault ? Promise.reject(fault) : work();
  };
  return {
    ...state,
    ...copying && { uncopied: copying.backlog },
    fault: () => changed() ?? state.fault(),
    checkRates: (limits) => unlessChanged(() => state.checkRates(limits), limits),
    countCall: (limits) => unlessChanged(() => state.countCall(limits), limits),
    async lock(name, waiting) {
      const lease = await unlessChanged(() => state.lock(name, waiting));
      // No reply waits for a release: the state outlives the call.
      return { ...lease, release: () => void lease.release() };
    },
    async close() {
      await copying?.close();
      await state.close();
    },
  };
}
