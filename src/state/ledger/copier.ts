/** Copies one folder's chain to the database. It reads the files, so no call ever waits for it. */
import type { LedgerRecord } from "../../evidence/record.ts";
import { failedWith } from "../../platform/interface.ts";
import type { Queries } from "../postgres/database.ts";
import { localChain, placeOf, recordsAfter, writeNote } from "./folder.ts";
import { type Notice, type Position, resume } from "./resume.ts";
import { addRecords, type Batch, deletePruned } from "./rows.ts";

const BATCH_RECORDS = 500;
const BATCH_BYTES = 1024 * 1024;
/** An idle replica says this often that it is alive, and so finds out if the copy has changed. */
const IDLE_MS = 10_000;

/** The next records, and whether they are the last. */
function nextBatch({ reader, head }: Position): Batch & { last: boolean } {
  const records: [LedgerRecord, Uint8Array][] = [];
  let [bytes, prunedThrough, last] = [0, 0, true];
  for (const [record, line] of reader.lines()) {
    if (record.kind === "prune") {
      prunedThrough = Math.max(prunedThrough, Math.min(record.through_seq, record.seq - 1));
    }
    bytes += line.length;
    last = records.push([record, line]) < BATCH_RECORDS && bytes < BATCH_BYTES;
    if (!last) break;
  }
  return { after: head, records, prunedThrough, last };
}

export class Copier {
  readonly root: string;
  readonly #sql: Queries;
  readonly #notice: Notice;
  #position: Position | undefined;
  #copied: number | undefined;
  #spokeAt = -Infinity;
  #notedAt = -Infinity;

  constructor(sql: Queries, root: string, notice: Notice) {
    this.#sql = sql;
    this.root = root;
    this.#notice = notice;
  }

  /** How many records the database is not known to have. */
  backlog(): number {
    return recordsAfter(this.root, this.#copied ?? localChain(this.root)?.copied ?? 0);
  }

  /** Copies what has been written. With `stopping`, it records that nothing is left behind. */
  async catchUp(stopping: boolean, signal?: AbortSignal): Promise<void> {
    while (!signal?.aborted) {
      let position = this.#position;
      // Until a batch is known to have arrived, the reader is ahead of the database.
      this.#position = undefined;
      if (!position || position.reader.lostItsPlace()) {
        position = await resume(this.#sql, this.root, this.#notice);
        this.#spokeAt = this.#notedAt = -Infinity;
        if (!position) return;
      }
      const batch = nextBatch(position);
      const stopped = stopping && batch.last;
      const due = stopped || batch.records.length > 0 || isPast(this.#spokeAt);
      if (due && !await this.#send(position, batch, stopped)) continue;
      this.#position = position;
      if (batch.last) return;
    }
  }

  async #send(position: Position, batch: Batch, stopped: boolean): Promise<boolean> {
    const { id } = position;
    if (!await addRecords(this.#sql, id, batch, { ...placeOf(this.root), stopped })) return false;
    position.head = batch.records.at(-1)?.[0] ?? position.head;
    const copied = this.#copied = position.head.seq;
    this.#spokeAt = performance.now();
    if (batch.prunedThrough > 0) await deletePruned(this.#sql, id);
    // The folder may have been moved away meanwhile, and a new chain must not get this one's name.
    if ((stopped || isPast(this.#notedAt)) && !position.reader.lostItsPlace()) {
      const noted = localChain(this.root);
      if (noted?.id !== id || noted.copied !== copied) await this.#note(id, copied);
      this.#notedAt = performance.now();
    }
    return true;
  }

  /** A full disk must not keep records from being copied, nor a prune from making room. */
  #note(id: string, copied: number): Promise<void> {
    return writeNote(this.root, { id, copied }).catch((thrown) => {
      if (!failedWith(thrown, "ENOSPC", "EDQUOT", "EROFS")) throw thrown;
    });
  }
}

function isPast(time: number): boolean {
  return performance.now() - time >= IDLE_MS;
}
