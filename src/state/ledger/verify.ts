/** Checks the chains of all replicas, and the files and outputs of the one that is here. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { earliest } from "../../evidence/chain.ts";
import {
  type Verdict,
  verifyChain,
  verifyLedger,
  type VerifyOptions,
} from "../../evidence/verify.ts";
import type { Database, Queries } from "../postgres/database.ts";
import type { Walked } from "./calls.ts";
import { recordsAfter } from "./folder.ts";
import { missingChain, type Surveyed, withSurvey } from "./survey.ts";
import { walkOf } from "./walk.ts";

export function totalsOf(
  chains: readonly { records: number; outputs?: number }[],
): Pick<Verdict, "records" | "outputs"> {
  return {
    records: chains.reduce((sum, { records }) => sum + records, 0),
    outputs: chains.reduce((sum, { outputs = 0 }) => sum + outputs, 0),
  };
}

async function verifyCopy(sql: Queries, one: Surveyed, options: VerifyOptions): Promise<Verdict> {
  const { id, row, local } = one;
  const heads = options.heads?.filter(({ chain }) => chain === undefined ? local : chain === id);
  const walk = walkOf(sql, one, options.signal);
  if (row?.droppedAt) {
    // Only its last head is left to check. If its files are here, they are checked instead.
    const verdict = await verifyChain(walk, {});
    const lost = heads?.find(({ seq, hash }) => seq !== row.head.seq || hash !== row.head.hash);
    if (!lost || local) return { ...verdict, head: row.head };
    const message = `the saved head, record ${lost.seq}, was pruned with the whole chain`;
    return { ...verdict, fault: { kind: "head", seq: lost.seq, message } };
  }
  // A chain that has no record yet has no signature to ask for.
  return verifyChain(walk, local || row?.head.seq ? { ...options, heads } : row ? { heads } : {});
}

/** A saved head that names no chain is of the one in this machine's evidence root. */
export async function verifyEverywhere(
  database: Database,
  root: string,
  options: VerifyOptions = {},
): Promise<Walked<Verdict>[]> {
  const { heads = [] } = options;
  const chains = await withSurvey(database, root, async (surveyed, sql) => {
    const unknown = new Set(heads.flatMap(({ chain }) => chain ?? []));
    for (const { id } of surveyed) unknown.delete(id);
    const chains: Walked<Verdict>[] = [];
    for (const one of [...[...unknown].map(missingChain), ...surveyed]) {
      chains.push({ ...one, ...await verifyCopy(sql, one, options) });
    }
    return chains;
  });
  if (chains.length === 0) {
    const message = `there are no ledger records in the database or in ${quoted(root)}`;
    throw new ToolCladError("not_found", message);
  }

  const here = chains.find(({ local }) => local);
  if (!here && heads.some(({ chain }) => chain === undefined)) {
    const message = `${quoted(root)} has no ledger, so --head must name its chain, ` +
      "as CHAIN:NUMBER:HASH";
    throw new ToolCladError("usage", message);
  }
  if (!here || recordsAfter(root, 0) === 0) return chains;
  // Hashing the outputs can take long, and the database is not kept waiting for it.
  const own = heads.filter(({ chain = here.id }) => chain === here.id);
  const files = await verifyLedger(root, { ...options, heads: own });
  const verdict = { ...here, ...files, fault: earliest(files.fault, here.fault) };
  return chains.map((chain) => chain === here ? verdict : chain);
}
