/** A process's first append, which is the one that has to find the end of the ledger. */
import { openLedger } from "../../../src/evidence/ledger.ts";
import { callEntries } from "../entries.ts";
import { timed } from "../rounds.ts";
import { probe } from "./support.ts";

probe(async (_, [root]) => {
  const [entry] = callEntries(1);
  return { ms: await timed(() => openLedger(root!, {}).append(entry!))() };
});
