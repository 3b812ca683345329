/** Prunes this machine's ledger, its copy, and the chains of replicas that are long gone. */
import { pruneLedger } from "../../evidence/prune.ts";
import type { PruneEntry } from "../../evidence/record.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Database } from "../postgres/database.ts";
import { Copier } from "./copier.ts";
import { type ChainRow, deletePruned, dropChain } from "./rows.ts";
import { nameOf, withSurvey } from "./survey.ts";
import { walkOf } from "./walk.ts";

interface Options {
  readonly before: Date;
  /** Chains that may go although they do not verify. */
  readonly ignored: readonly string[];
  readonly warn: (message: string) => void;
  readonly signal?: AbortSignal | undefined;
}

/** No replica is left to prune these, so each goes as a whole once all of it is old enough. */
async function dropOldChains(
  database: Database,
  root: string,
  { before, ignored, warn, signal }: Options,
): Promise<ChainRow[]> {
  const old = await withSurvey(database, root, async (chains, sql) => {
    const old: ChainRow[] = [];
    for (const one of chains) {
      const { row, local } = one;
      if (!row || local || row.live || row.seenAt >= before) continue;
      const { fault } = await walkOf(sql, one, signal)(() => {});
      if (!fault || ignored.includes(row.id)) old.push(row);
      else {
        warn(
          `${nameOf(one)} was not pruned, since that would hide a fault: ${fault.message}. ` +
            "To prune it all the same, name it with --ignore",
        );
      }
    }
    return old;
  });
  const dropped: ChainRow[] = [];
  for (const row of old) {
    if (!row.droppedAt && await dropChain(database, row, before)) dropped.push(row);
    // For one that was dropped earlier, this finishes a prune that was interrupted.
    await deletePruned(database, row.id);
  }
  return dropped;
}

export async function pruneEverywhere(
  database: Database,
  root: string,
  config: Config,
  options: Options,
): Promise<{ entry: PruneEntry | undefined; dropped: ChainRow[] }> {
  const { before, signal, warn } = options;
  const copier = new Copier(database, root, (_event, { message }) => warn(message));
  // Copying first shows whether the files were cut, which the prune would otherwise hide.
  await copier.catchUp(true, signal);
  const entry = await pruneLedger(root, config, before, signal, warn);
  await copier.catchUp(true, signal);
  return { entry, dropped: await dropOldChains(database, root, options) };
}
