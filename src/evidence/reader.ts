/** Reads the records that follow a given one, and later those that have been added since. */
import { readRecord } from "./read_record.ts";
import type { LedgerRecord, Tail } from "./record.ts";
import { ledgerDir, listSegments, openSegment, readLines } from "./segments.ts";
import { endsAt } from "./tail.ts";

/** It passes over whatever is no record, and judges nothing: `walkLedger` does that. */
export class RecordReader {
  readonly #dir: string;
  #seq: number;
  #last: Pick<Tail, "hash" | "end"> & { segment: number } | undefined;

  constructor(root: string, after = 0) {
    this.#dir = ledgerDir(root);
    this.#seq = after;
  }

  /** Whether the last record that was read has gone or moved, by a prune or with the whole ledger. */
  lostItsPlace(): boolean {
    if (!this.#last) return false;
    const file = openSegment(this.#dir, this.#last.segment);
    try {
      return !file || !endsAt(file, this.#last);
    } finally {
      file?.close();
    }
  }

  /** The records that have not been read yet, up to this one. */
  *read(through = Infinity): Generator<LedgerRecord> {
    const segments = listSegments(this.#dir);
    for (const [index, segment] of segments.entries()) {
      if ((segments[index + 1] ?? Infinity) <= this.#seq + 1) continue;
      const file = openSegment(this.#dir, segment);
      if (!file) continue;
      try {
        const last = this.#last;
        const from = last?.segment === segment && endsAt(file, last) ? last.end : 0;
        for (const { bytes, end } of readLines(file, from, file.info().size)) {
          const record = readRecord(bytes);
          if (typeof record === "string" || record.seq <= this.#seq) continue;
          if (record.seq > through) return;
          this.#seq = record.seq;
          this.#last = { segment, hash: record.hash, end };
          yield record;
        }
      } finally {
        file.close();
      }
    }
  }
}

/** The last record whose output this record accounts for the deletion of; 0 if it deletes none. */
export function deletesThrough(record: LedgerRecord): number {
  if (record.kind !== "prune") return 0;
  return Math.min(Math.max(record.through_seq, record.outputs_through ?? 0), record.seq - 1);
}

/** The same, for all the records after `seq`. */
export function deletedSince(root: string, seq: number): number {
  let through = 0;
  for (const record of new RecordReader(root, seq).read()) {
    through = Math.max(through, deletesThrough(record));
  }
  return through;
}
