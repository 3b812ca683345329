/** Reads a ledger from its oldest record to its newest, in flat memory. */
import { basename } from "../platform/path.ts";
import { type Chain, Follower } from "./chain.ts";
import { startPace } from "./pace.ts";
import type { LedgerRecord } from "./record.ts";
import { ledgerDir, listSegments, openSegment, segmentPath } from "./segments.ts";

export type Visitor = (record: LedgerRecord, line: Uint8Array) => void | Promise<void>;

/** Shows each record of one chain to `visit`, wherever it is kept, and reports on the chain. */
export type Walk = (visit: Visitor) => Promise<Chain>;

/** Shows each record to `visit`, and reports on the chain. Stored outputs are not looked at. */
export async function walkLedger(
  root: string,
  visit: Visitor,
  signal?: AbortSignal,
): Promise<Chain> {
  const dir = ledgerDir(root);
  const follower = new Follower();
  const pace = startPace(signal);
  for (const segment of listSegments(dir)) {
    const file = openSegment(dir, segment);
    if (!file) continue;
    try {
      const name = `ledger/${basename(segmentPath(dir, segment))}`;
      for (const [record, line] of follower.records(file, name)) {
        const pending = visit(record, line);
        if (pending) await pending;
        if (follower.chain.records % 256 === 0) await pace();
      }
    } finally {
      file.close();
    }
  }
  follower.settleGaps();
  return follower.chain;
}
