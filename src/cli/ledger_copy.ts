import { evidenceRoot } from "../evidence/root.ts";
import type { Project } from "../project/types.ts";
import { warn } from "./print.ts";

/** With `[state]`, copies what `work` records. A database that is away gives only a warning. */
export async function withLedgerCopy<Result>(
  project: Project,
  work: () => Promise<Result>,
): Promise<Result> {
  if (project.config.state?.postgres === undefined) return work();
  const database = (await import("../state/postgres/database.ts")).openDatabase(project);
  const { startCopying } = await import("../state/ledger/copying.ts");
  const copying = startCopying(database, () => evidenceRoot(project.config), (event, found) => {
    // An outage matters only if it lasts to the end, and then it is reported anyway.
    if (event !== "ledger_copy_failed") warn(found.message);
  });
  try {
    return await work();
  } finally {
    await copying.close();
    // A database that has stopped answering must not keep the command from ending.
    database.close().catch(() => {});
  }
}
