/** What `doctor` says of the ledger's copy. It reads no records, as `evidence verify` does. */
import { counted } from "../../core/text.ts";
import type { Database } from "../postgres/database.ts";
import { faultsOf, warningsOf, withSurvey } from "./survey.ts";

export function copyHealth(
  database: Database,
  root: string,
): Promise<{ summary: string; warnings: string[] }> {
  return withSurvey(database, root, (chains) => {
    const kept = chains.filter(({ row }) => row && !row.droppedAt);
    const live = kept.filter(({ row }) => row?.live);
    return Promise.resolve({
      summary: `the database has ${counted(kept.length, "chain")} of the ledger, ` +
        `${live.length} of them being copied now`,
      warnings: [
        ...faultsOf(chains).map((fault) => `${fault}; see 'toolclad evidence verify'`),
        ...warningsOf(chains),
      ],
    });
  });
}
