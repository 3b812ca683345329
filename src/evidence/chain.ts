/** Decides which lines make up the chain, and what is wrong with it. */
import type { OpenFile } from "../platform/interface.ts";
import { readRecord } from "./read_record.ts";
import { Deletions } from "./reader.ts";
import { follows, type Head, type LedgerRecord, ORIGIN } from "./record.ts";
import { readLines } from "./segments.ts";

/** The first thing that is wrong with a ledger. */
export interface Fault {
  readonly kind:
    | "edited"
    | "removed"
    | "reordered"
    | "inserted"
    | "leftover"
    | "output_edited"
    | "output_removed"
    | "output_path"
    | "signature"
    | "head"
    | "missing"
    | "cut";
  /** The record that it concerns. */
  readonly seq: number;
  readonly message: string;
}

export type Prune = Extract<LedgerRecord, { kind: "prune" }>;

export interface Chain {
  head: Head;
  records: number;
  /** Lines that are no part of the chain: interrupted writes, and writes that were overtaken. */
  skipped: number;
  readonly prunes: Prune[];
  /** The last record that any prune accounts for. */
  prunedThrough: number;
  readonly deleted: Deletions;
  /** Set once retention has deleted outputs: their age, and how many were damaged by then. */
  expired: Pick<Prune, "before" | "outputs_through" | "damaged_outputs"> | undefined;
  fault: Fault | undefined;
}

export function earliest(...faults: (Fault | undefined)[]): Fault | undefined {
  return faults.reduce((first, next) => next && !(first && first.seq <= next.seq) ? next : first);
}

function removal(from: number, to: number, where: string): Fault {
  const which = from === to ? `record ${from} was` : `records ${from} to ${to} were`;
  return { kind: "removed", seq: from, message: `${which} removed (${where})` };
}

function faultAt(kind: Fault["kind"], seq: number, what: string, where: string): Fault {
  return { kind, seq, message: `record ${seq} ${what} (${where})` };
}

function late(seq: number, where: string): Fault {
  return faultAt("reordered", seq, "is out of order", where);
}

function mismatch(seq: number, where: string): Fault {
  return faultAt("edited", seq, "was edited: it does not match its hash", where);
}

function replaced({ seq }: Head, where: string): Fault {
  const what = `was replaced: record ${seq + 1} follows another`;
  return faultAt("edited", Math.max(seq, 1), what, where);
}

/** Follows the chain through its files, and goes on past a break so that the rest can be read. */
export class Follower {
  readonly chain: Chain = {
    head: ORIGIN,
    records: 0,
    skipped: 0,
    prunes: [],
    prunedThrough: 0,
    deleted: new Deletions(),
    expired: undefined,
    fault: undefined,
  };
  /** Records missing from the start of a file, which a prune further on may account for. */
  readonly #gaps: { from: number; next: LedgerRecord; where: string; late?: string }[] = [];

  *records(file: OpenFile, name: string): Generator<[LedgerRecord, Uint8Array]> {
    const { chain } = this;
    let last: LedgerRecord | undefined;
    // The `prev_end` that the next record must give, and the length of what a prune cut off.
    let [prevEnd, cut]: [number, number | undefined] = [0, 0];
    let [number, afterTorn] = [0, false];
    const size = file.info().size;
    let read = 0;
    for (const { bytes, start, end } of readLines(file, 0, size)) {
      [number, read] = [number + 1, end];
      if (bytes.length === 0) continue;
      const record = readRecord(bytes);
      const { head } = chain;
      const next = head.seq + 1;
      const where = (): string => `${name}, line ${number}`;
      const fail = (kind: Fault["kind"], seq: number, what: string): void =>
        this.#fail(faultAt(kind, seq, what, where()));

      if (record === "torn") {
        chain.skipped++;
        afterTorn = true;
        continue;
      }
      if (record === "edited") {
        this.#fail(mismatch(next, where()));
        continue;
      }
      if (record.seq < next) {
        chain.skipped++;
        this.#noticeLate(record, where());
        if (!last) this.#fail(late(record.seq, where()));
        continue;
      }

      if (last?.kind === "rollover") fail("inserted", record.seq, "follows the end of its file");
      if (follows(record, head)) {
        cut ??= record.prev_end - prevEnd;
        if (record.prev_end !== prevEnd + cut) {
          fail("inserted", head.seq, "has moved: lines were added or taken out ahead of it");
        }
      } else if (record.seq === next) {
        this.#fail(replaced(head, where()));
      } else if (!last) {
        this.#gaps.push({ from: next, next: record, where: where() });
        if (start === 0) cut = undefined;
      } else if (afterTorn) fail("edited", next, "was edited: it can no longer be read");
      else this.#fail(removal(next, record.seq - 1, where()));

      [last, prevEnd, afterTorn] = [record, end, false];
      this.#advance(record);
      yield [record, bytes];
    }
    if (read < size) chain.skipped++;
  }

  /** Takes the line that a copy keeps as record `seq`. A copy has no offsets and no stray lines. */
  copied(seq: number, line: Uint8Array, where: string): LedgerRecord | undefined {
    const { head } = this.chain;
    const record = readRecord(line);
    if (typeof record === "string") return void this.#fail(mismatch(seq, where));
    if (record.seq !== seq) return void this.#fail(late(record.seq, where));
    if (seq > head.seq + 1) {
      // A line that was refused above is not missing as well.
      if (!this.chain.fault) this.#gaps.push({ from: head.seq + 1, next: record, where });
    } else if (!follows(record, head)) this.#fail(replaced(head, where));
    this.#advance(record);
    return record;
  }

  #advance(record: LedgerRecord): void {
    this.chain.head = { seq: record.seq, hash: record.hash };
    this.chain.records++;
    if (record.kind === "prune") this.#noticePrune(record);
  }

  #fail(fault: Fault): void {
    this.chain.fault ??= fault;
  }

  /** A record that was missed may turn up further on. */
  #noticeLate({ seq }: LedgerRecord, where: string): void {
    const { chain } = this;
    const gap = this.#gaps.at(-1);
    if (seq === gap?.from) gap.late = where;
    if (chain.fault?.kind === "removed" && chain.fault.seq === seq) chain.fault = late(seq, where);
  }

  #noticePrune(prune: Prune): void {
    const { chain } = this;
    const { before, outputs_through, through_seq } = prune;
    chain.deleted.note(prune);
    if (outputs_through !== undefined) {
      const damaged_outputs = prune.damaged_outputs + (chain.expired?.damaged_outputs ?? 0);
      const newest = outputs_through < (chain.expired?.outputs_through ?? 0)
        ? chain.expired!
        : { before, outputs_through };
      chain.expired = { ...newest, damaged_outputs };
      return;
    }
    chain.prunes.push(prune);
    chain.prunedThrough = Math.max(chain.prunedThrough, Math.min(through_seq, prune.seq - 1));
  }

  /** Call once every file has been read. */
  settleGaps(): void {
    const { chain } = this;
    for (const gap of this.#gaps) {
      const { from, next, where } = gap;
      const missed = next.seq - 1;
      const prune = chain.prunes.find((prune) => prune.through_seq === missed);
      if (missed > chain.prunedThrough) {
        const first = Math.max(from, chain.prunedThrough + 1);
        const fault = gap.late && first === from
          ? late(from, gap.late)
          : removal(first, missed, where);
        chain.fault = earliest(chain.fault, fault);
      } else if (prune && prune.through_hash !== next.prev) {
        const message =
          `record ${next.seq} does not follow the records that were pruned (${where})`;
        chain.fault = earliest(chain.fault, { kind: "edited", seq: next.seq, message });
      }
    }
    // Nothing vouches for records that lie ahead of a pruned stretch, so anyone could have made them.
    const inner = this.#gaps.find((gap) => gap.from > 1);
    if (!inner) return;
    const seq = inner.from - 1;
    const message = `record ${seq} was pruned, yet is there and is tied to nothing that follows; ` +
      "a prune will remove it";
    chain.fault ??= { kind: "leftover", seq, message };
  }
}
