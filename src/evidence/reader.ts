/** Reads the records that follow a given one, and later those that have been added since. */
import { readRecord } from "./read_record.ts";
import { type LedgerRecord, seqAtStart, type Tail } from "./record.ts";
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
    for (const [record] of this.lines(through)) yield record;
  }

  /** The same records, each with the bytes of its line. */
  *lines(through = Infinity): Generator<[LedgerRecord, Uint8Array]> {
    const segments = listSegments(this.#dir);
    for (const [index, segment] of segments.entries()) {
      if ((segments[index + 1] ?? Infinity) <= this.#seq + 1) continue;
      const file = openSegment(this.#dir, segment);
      if (!file) continue;
      try {
        const last = this.#last;
        const from = last?.segment === segment && endsAt(file, last) ? last.end : 0;
        for (const { bytes, end } of readLines(file, from, file.info().size)) {
          if (from === 0 && seqAtStart(bytes) <= this.#seq) continue;
          const record = readRecord(bytes);
          if (typeof record === "string" || record.seq <= this.#seq) continue;
          if (record.seq > through) return;
          this.#seq = record.seq;
          this.#last = { segment, hash: record.hash, end };
          yield [record, bytes];
        }
      } finally {
        file.close();
      }
    }
  }
}

/** The records whose outputs the ledger says were deleted, by a prune or by retention. */
export class Deletions {
  /** All up to this one. */
  through = 0;
  /** Those that went out of turn. */
  readonly alone: Set<number> = new Set();

  note(record: LedgerRecord): void {
    if (record.kind !== "prune") return;
    const { seq, through_seq, outputs_through = 0, output_of = seq } = record;
    this.through = Math.max(
      this.through,
      Math.min(Math.max(through_seq, outputs_through), seq - 1),
    );
    if (output_of < seq) this.alone.add(output_of);
  }

  covers(seq: number): boolean {
    return seq <= this.through || this.alone.has(seq);
  }
}

/** What the records after `seq` say was deleted. */
export function deletedSince(root: string, seq: number): Deletions {
  const deletions = new Deletions();
  for (const record of new RecordReader(root, seq).read()) deletions.note(record);
  return deletions;
}
