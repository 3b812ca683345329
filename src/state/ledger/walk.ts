/** Reads a chain from the database, and then from the disk whatever has not been copied yet. */
import { earliest, type Fault, Follower } from "../../evidence/chain.ts";
import { startPace } from "../../evidence/pace.ts";
import type { Head } from "../../evidence/record.ts";
import type { Walk } from "../../evidence/walk.ts";
import type { Queries } from "../postgres/database.ts";
import { readPage } from "./rows.ts";
import { copyCut, type Surveyed } from "./survey.ts";

function checkEnd(found: Head, { seq, hash }: Head): Fault | undefined {
  if (found.seq === seq && found.hash === hash) return undefined;
  if (found.seq < seq) return copyCut(seq, found.seq);
  return found.seq === seq
    ? { kind: "edited", seq, message: `record ${seq} is not the one that was copied` }
    : { kind: "inserted", seq: seq + 1, message: `record ${seq + 1} was not copied by a replica` };
}

export function walkOf(sql: Queries, surveyed: Surveyed, signal?: AbortSignal): Walk {
  const { id, row, local } = surveyed;
  return async (visit) => {
    const follower = new Follower();
    const { chain } = follower;
    const pace = startPace(signal);
    const take = async (seq: number, line: Uint8Array, where: string): Promise<void> => {
      const record = follower.copied(seq, line, where);
      if (record) await visit(record, line);
      await pace();
    };

    let ending: Fault | undefined;
    if (row && !row.droppedAt) {
      for (let after: number | undefined = row.prunedThrough; after !== undefined;) {
        const page = await readPage(sql, id, after);
        for (const { seq, line } of page) await take(seq, line, "in the database");
        after = page.at(-1)?.seq;
      }
      ending = checkEnd(chain.head, row.head);
    }
    for (const [{ seq }, line] of local?.rest?.lines() ?? []) {
      if (seq > chain.head.seq) await take(seq, line, "on disk");
    }
    follower.settleGaps();
    // A prune that has not been copied yet leaves its records in the database until it is.
    if (chain.fault?.kind === "leftover" && local?.uncopied) chain.fault = undefined;
    chain.fault = earliest(chain.fault, ending, surveyed.fault);
    return chain;
  };
}
