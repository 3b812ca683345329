/** The evidence commands over all replicas. This loads only when `[state] postgres` is set. */
import { counted, quoted, visible } from "../../core/text.ts";
import type { CallFilter, Listed } from "../../evidence/calls.ts";
import type { PruneEntry } from "../../evidence/record.ts";
import { formatHead, isChainId, type Verdict, type VerifyOptions } from "../../evidence/verify.ts";
import type { Config } from "../../project/config/keys.ts";
import {
  findAnywhere,
  type FoundAnywhere,
  listEverywhere,
  type Walked,
} from "../../state/ledger/calls.ts";
import { pruneEverywhere } from "../../state/ledger/prune.ts";
import { faultsOf, nameOf } from "../../state/ledger/survey.ts";
import { totalsOf, verifyEverywhere } from "../../state/ledger/verify.ts";
import type { Database } from "../../state/postgres/database.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, printJson, warn } from "../print.ts";
import { describeCounts, verdictFacts, verdictLines } from "./verdict.ts";

function warnOfFaults<Read extends { chains: readonly Walked[] }>(read: Read): Read {
  for (const fault of faultsOf(read.chains)) warn(`the ledger does not verify: ${fault}`);
  return read;
}

export function listAll(
  input: Input,
  database: Database,
  root: string,
  filter: CallFilter,
): Promise<Listed> {
  return listEverywhere(database, root, filter, input.signal).then(warnOfFaults);
}

export function findInAll(
  input: Input,
  database: Database,
  root: string,
  scanId: string,
): Promise<FoundAnywhere> {
  return findAnywhere(database, root, scanId, input.signal).then(warnOfFaults);
}

function ignoredChains(input: Input): readonly string[] {
  const ids = input.all("ignore");
  const wrong = ids.find((id) => !isChainId(id));
  if (wrong === undefined) return ids;
  throw usageError(
    `--ignore takes a chain's id, as 'evidence verify' prints it, not ${quoted(wrong)}`,
  );
}

function headText({ id, head }: Walked): string | null {
  return head.seq > 0 ? `${id}:${formatHead(head)}` : null;
}

function chainFacts(chain: Walked<Verdict>, checked: boolean): object {
  const { id, place, row, local, fault, warning } = chain;
  return {
    chain: id,
    replica: place?.replica ?? null,
    dir: place?.dir ?? null,
    local: local !== undefined,
    ok: !fault,
    ...verdictFacts(chain, headText(chain), checked),
    warning: warning ?? null,
    seen: row?.seenAt ?? null,
    dropped: row?.droppedAt ?? null,
    ...local && { uncopied: local.uncopied },
  };
}

function chainLines(chain: Walked<Verdict>, checked: boolean): string[] {
  const { row, local, fault, warning, records } = chain;
  const [name, head] = [nameOf(chain), visible(headText(chain) ?? "none")];
  if (row?.droppedAt && !local) {
    return [`${name}: pruned as a whole at ${row.droppedAt.toISOString()}`, `head: ${head}`];
  }
  const found = local
    ? `${describeCounts(chain)} in ${visible(chain.place!.dir)}`
    : `${counted(records, "record")} in the database`;
  return [
    `${name}: ${fault ? "does not verify" : found}`,
    ...warning ? [`warning: ${warning}`] : [],
    ...verdictLines(chain, head, checked),
  ];
}

export async function verifyAll(
  input: Input,
  database: Database,
  root: string,
  options: VerifyOptions,
): Promise<number> {
  const [ignored, checked] = [ignoredChains(input), input.has("key")];
  const chains = await verifyEverywhere(database, root, options);
  const failed = chains.filter(({ id, fault }) => fault && !ignored.includes(id));
  const [first] = failed;
  const totals = totalsOf(chains.filter(({ fault }) => !fault));
  if (input.json) {
    printJson({
      ok: !first,
      fault: first ? { ...first.fault, chain: first.id } : null,
      ...totals,
      chains: chains.map((chain) => chainFacts(chain, checked)),
    });
  } else {
    const sound = counted(chains.filter(({ fault }) => !fault).length, "chain");
    if (!first) print(`OK: ${describeCounts(totals)} verify in ${sound}`);
    for (const fault of faultsOf(failed)) print(`FAILED: ${fault}`);
    const excused = chains.filter((chain) => !failed.includes(chain));
    for (const fault of faultsOf(excused)) print(`ignored: ${fault}`);
    for (const chain of chains) print(chainLines(chain, checked).join("\n  "));
  }
  return first ? EXIT.refused : EXIT.ok;
}

export async function pruneAll(
  input: Input,
  database: Database,
  root: string,
  config: Config,
  before: Date,
): Promise<{ entry: PruneEntry | undefined; dropped: { chain: string; replica: string }[] }> {
  const options = { before, ignored: ignoredChains(input), warn, signal: input.signal };
  const { entry, dropped } = await pruneEverywhere(database, root, config, options);
  return { entry, dropped: dropped.map(({ id, replica }) => ({ chain: id, replica })) };
}
