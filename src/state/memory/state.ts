import { holdLock } from "../../evidence/locks.ts";
import { ensureEvidenceRoot } from "../../evidence/root.ts";
import type { State } from "../state.ts";
import { Rates } from "./rates.ts";
import { MemoryRecords } from "./records.ts";

/** The state of one process. Its locks are files, so they hold for all who share the root. */
export function memoryState(evidenceRoot: () => string): State {
  const rates = new Rates();
  return {
    fault: () => undefined,
    checkRates: (limits) => new Promise((resolve) => resolve(rates.check(limits))),
    countCall: (limits) => new Promise((resolve) => resolve(rates.count(limits))),
    async lock(name, { signal, onWait }) {
      const root = evidenceRoot();
      ensureEvidenceRoot(root);
      return { release: await holdLock(root, name, signal, onWait) };
    },
    records: (_kind, bounds) => new MemoryRecords(bounds),
    close: () => Promise.resolve(),
  };
}
