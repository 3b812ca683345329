/** Picks the state that a project asks for. The database's code loads only if it is named. */
import { evidenceRoot } from "../evidence/root.ts";
import { keepWatch } from "../process/watchdog.ts";
import type { Project } from "../project/types.ts";
import { memoryState } from "./memory/state.ts";
import type { PostgresOptions } from "./postgres/state.ts";
import type { Lease, State, Waiting } from "./state.ts";

export async function openState(
  project: () => Project,
  options: PostgresOptions = {},
): Promise<State> {
  if (!project().config.state) return memoryState(() => evidenceRoot(project().config));
  const { openDatabase } = await import("./postgres/database.ts");
  const { postgresState } = await import("./postgres/state.ts");
  const state = await postgresState(openDatabase(project()), options);
  const endWatch = keepWatch();
  let closed: Promise<void> | undefined;
  return { ...state, close: () => closed ??= state.close().finally(endWatch) };
}

const borrowed = new Map<string, { state: Promise<State>; users: number }>();

/** For a call outside a server. The state is open only while some call wants or has a lock. */
export async function lockAlone(project: Project, name: string, waiting: Waiting): Promise<Lease> {
  const { configFile, config } = project;
  const key = JSON.stringify([configFile, config.state, evidenceRoot(config)]);
  const loan = borrowed.get(key) ?? { state: openState(() => project), users: 0 };
  borrowed.set(key, loan);
  loan.users++;
  const giveBack = async (): Promise<void> => {
    if (--loan.users > 0) return;
    borrowed.delete(key);
    await loan.state.then((state) => state.close(), () => {});
  };
  try {
    const lease = await (await loan.state).lock(name, waiting);
    return { ...lease, release: () => Promise.resolve(lease.release()).then(giveBack) };
  } catch (thrown) {
    await giveBack();
    throw thrown;
  }
}
