/** The ledgers of all replicas, for the console. This loads only with `[state] postgres`. */
import { platform } from "../../platform/mod.ts";
import { findAnywhere, listEverywhere, type Walked } from "../../state/ledger/calls.ts";
import { faultsOf, warningsOf } from "../../state/ledger/survey.ts";
import { totalsOf, verifyEverywhere } from "../../state/ledger/verify.ts";
import type { Database } from "../../state/postgres/database.ts";
import type { LedgerSource, Summary } from "./ledger_source.ts";

/** An answer stands for this many times as long as it took, to spare the database that all share. */
const REST_FACTOR = 10;

function summaryOf(chains: readonly Walked[]): Summary {
  const faults = faultsOf(chains);
  return {
    verifies: faults.length === 0,
    fault: faults.join("; ") || undefined,
    records: totalsOf(chains).records,
    head: platform.sha256(chains.map(({ head }) => head.hash).join()),
    chains: chains.filter(({ records }) => records > 0).length,
    warnings: warningsOf(chains),
  };
}

export function ledgerOfReplicas(database: Database): LedgerSource {
  let [round, reading, standsUntil] = [0, 0, 0];

  async function summarized<Read extends { chains: Walked[] }>(
    read: Promise<Read>,
  ): Promise<Omit<Read, "chain"> & { chain: Summary }> {
    const start = performance.now();
    reading++;
    const found = await read.finally(() => reading--);
    const end = performance.now();
    standsUntil = Math.max(standsUntil, end + (end - start) * REST_FACTOR);
    return { ...found, chain: summaryOf(found.chains) };
  }

  return {
    list: (root, filter) => summarized(listEverywhere(database, root, filter)),
    find: (root, scanId) => summarized(findAnywhere(database, root, scanId)),
    async verify(root) {
      const chains = await verifyEverywhere(database, root);
      return { ...summaryOf(chains), outputs: totalsOf(chains).outputs };
    },
    stamp: () => String(reading > 0 || performance.now() < standsUntil ? round : ++round),
  };
}
