import { utf8 } from "../../src/core/encoding.ts";
import { platform } from "../../src/platform/mod.ts";
import {
  closeRecord,
  type Entry,
  type Head,
  ORIGIN,
  recordBody,
} from "../../src/evidence/record.ts";
import { ledgerDir, SEGMENT_BYTES, segmentPath } from "../../src/evidence/segments.ts";

/** Writes a whole new ledger in one go, for measurements and tests. Gives its head. */
export function fillLedger(root: string, entries: Iterable<Entry>, time = new Date()): Head {
  const dir = ledgerDir(root);
  platform.files.makeDir(dir, { recursive: true });
  let [head, segment, size] = [ORIGIN, 1, 0];
  let lines: string[] = [];
  const flush = (): void => {
    if (lines.length > 0) platform.files.create(segmentPath(dir, segment), lines.join(""));
    [segment, size, lines] = [head.seq + 1, 0, []];
  };
  const add = (entry: Entry): void => {
    const { line, hash } = closeRecord(recordBody(entry, head, size, time));
    head = { seq: head.seq + 1, hash };
    size += utf8(line).length;
    lines.push(line);
    if (entry.kind === "rollover") flush();
  };
  for (const entry of entries) {
    if (size >= SEGMENT_BYTES) add({ kind: "rollover" });
    add(entry);
  }
  flush();
  return head;
}
