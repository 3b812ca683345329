/**
 * Keeps the stored outputs within `[evidence] max_age` and `max_bytes`, oldest out first. The records
 * stay, so a caller cannot push the trace of a call out of the ledger by making large outputs.
 */
import { ageMs } from "../project/config/evidence.ts";
import type { Config } from "../project/config/keys.ts";
import { countDamage, deleteOutputs, roomOfOutput } from "./deletion.ts";
import { hasFiles } from "./outputs.ts";
import type { Pace } from "./pace.ts";
import { Deletions, RecordReader } from "./reader.ts";
import { ORIGIN, type PruneEntry } from "./record.ts";

/** Once past `max_bytes`, outputs go down to this part of it, so that not every call causes a record. */
const LOW_WATER = 0.9;
/** For the same reason, an output may outlast `max_age` by a tenth, or by an hour if that is less. */
const MOST_OVERSTAY_MS = 60 * 60_000;
/** A batch spans at most this part of a limit, so memory does not grow with the number of calls. */
const BATCH_PART = 1 / 1000;

/** Outputs that follow each other in the ledger, and go together. */
interface Batch {
  readonly after: number;
  readonly firstMs: number;
  through: number;
  lastMs: number;
  bytes: number;
}

interface Limits {
  readonly ms: number;
  readonly bytes: number;
}

export class Retention {
  readonly root: string;
  #reader: RecordReader;
  #batches: Batch[] = [];
  /** What the ledger already says was deleted. */
  #deleted = new Deletions();
  /** The limits that the batches were cut for. */
  #cutFor = "";

  constructor(root: string) {
    this.root = root;
    this.#reader = new RecordReader(root);
  }

  /** Reads what any process has recorded since the last time, and deletes what is past a limit. */
  async apply(
    config: Config,
    pace: Pace,
    now = Date.now(),
  ): Promise<{ bytes: number; damaged: number } | undefined> {
    const { max_age: age, max_bytes: bytes = Infinity } = config.evidence ?? {};
    if (age === undefined && bytes === Infinity) return;
    const limits = { ms: ageMs(age ?? "") ?? Infinity, bytes };
    await this.#catchUp(limits, pace);
    const alone = this.#outOfTurn(limits);
    const due = alone ? [alone] : this.#due(limits, now);
    const last = due.at(-1);
    if (!last) return;

    const stretch = { after: due[0]!.after, through: last.through };
    const unrecorded = { ...stretch, after: Math.max(stretch.after, this.#deleted.through) };
    const recorded = alone
      ? this.#deleted.covers(last.through)
      : last.through <= this.#deleted.through;
    const entry: PruneEntry = {
      kind: "prune",
      before: new Date(last.lastMs + 1).toISOString(),
      through_seq: ORIGIN.seq,
      through_hash: ORIGIN.hash,
      calls: 0,
      damaged_outputs: recorded ? 0 : await countDamage(this.root, unrecorded, pace),
      ...alone
        ? { outputs_through: 0, output_of: last.through }
        : { outputs_through: last.through },
    };
    const stuck = await deleteOutputs(this.root, config, recorded ? [] : [entry], stretch, pace);
    // An output that will not go is reported once, and not tried again each second.
    this.#batches.splice(this.#batches.indexOf(due[0]!), due.length);
    if (stuck) throw stuck;
    const rest = alone && await this.apply(config, pace, now);
    if (total(due) === 0 && recorded) return rest;
    return {
      bytes: total(due) + (rest?.bytes ?? 0),
      damaged: entry.damaged_outputs + (rest?.damaged ?? 0),
    };
  }

  /** An output that could not stay even by itself goes first, and does not take all the others with it. */
  #outOfTurn(limits: Limits): Batch | undefined {
    const over = total(this.#batches) > limits.bytes;
    return this.#batches.find(({ after, through, bytes }) =>
      after === through - 1 && bytes > 0 && through > this.#deleted.through &&
      (this.#deleted.alone.has(through) || (over && bytes > limits.bytes * LOW_WATER))
    );
  }

  async #catchUp(limits: Limits, pace: Pace): Promise<void> {
    const cutFor = `${limits.ms} ${limits.bytes}`;
    if (cutFor !== this.#cutFor || this.#reader.lostItsPlace()) {
      this.#reader = new RecordReader(this.root);
      [this.#batches, this.#deleted, this.#cutFor] = [[], new Deletions(), cutFor];
    }
    for (const record of this.#reader.read()) {
      this.#deleted.note(record);
      if (hasFiles(record)) {
        this.#add(record.seq, Date.parse(record.time), roomOfOutput(this.root, record), limits);
      }
      await pace();
    }
  }

  #add(seq: number, ms: number, bytes: number, limits: Limits): void {
    const last = this.#batches.at(-1);
    const joins = last && last.through > this.#deleted.through &&
      last.bytes + bytes <= limits.bytes * BATCH_PART &&
      ms - last.firstMs <= limits.ms * BATCH_PART;
    if (!joins) {
      this.#batches.push({ after: seq - 1, through: seq, firstMs: ms, lastMs: ms, bytes });
      return;
    }
    [last.through, last.lastMs] = [seq, Math.max(ms, last.lastMs)];
    last.bytes += bytes;
  }

  /** The oldest batches, as many as must go. Those already recorded may have been left by a kill. */
  #due(limits: Limits, now: number): Batch[] {
    const kept = this.#batches.filter(({ through }) => through > this.#deleted.through);
    const overstay = Math.min(limits.ms / 10, MOST_OVERSTAY_MS);
    const aged = kept.length > 0 && now - kept[0]!.firstMs > limits.ms + overstay;
    let bytes = total(kept);
    const most = bytes > limits.bytes ? limits.bytes * LOW_WATER : Infinity;
    let count = this.#batches.length - kept.length;
    for (const batch of kept) {
      if (bytes <= most && !(aged && now - batch.lastMs > limits.ms)) break;
      bytes -= batch.bytes;
      count++;
    }
    return this.#batches.slice(0, count);
  }
}

function total(batches: readonly Batch[]): number {
  return batches.reduce((sum, { bytes }) => sum + bytes, 0);
}
