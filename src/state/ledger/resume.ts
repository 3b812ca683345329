/** Finds where the copy of a folder's chain left off. */
import type { RecordReader } from "../../evidence/reader.ts";
import { readRecord } from "../../evidence/read_record.ts";
import type { Head } from "../../evidence/record.ts";
import { platform } from "../../platform/mod.ts";
import type { Queries } from "../postgres/database.ts";
import { chainId, localChain, placeOf, readerAfter, recordsAfter } from "./folder.ts";
import {
  addChain,
  type ChainRow,
  deletePruned,
  endChain,
  readChain,
  readLine,
  reviveChain,
} from "./rows.ts";

/** Tells the operator of something that copying has met, and has worked around. */
export type Notice = (event: string, fields: { readonly message: string }) => void;

export interface Position {
  readonly id: string;
  readonly reader: RecordReader;
  head: Head;
}

/** The last record that the files and the copy have in common. A hash vouches for all before it. */
async function lastShared(sql: Queries, root: string, { id, head }: ChainRow): Promise<number> {
  let [same, differs] = [0, head.seq];
  while (differs - same > 1) {
    const seq = Math.floor((same + differs) / 2);
    const line = await readLine(sql, id, seq);
    const record = line && readRecord(line);
    if (typeof record !== "object" || readerAfter(root, record)) same = seq;
    else differs = seq;
  }
  return same;
}

/** Nothing, while the folder has no records. */
export async function resume(
  sql: Queries,
  root: string,
  notice: Notice,
): Promise<Position | undefined> {
  const local = recordsAfter(root, 0) > 0 ? localChain(root) : undefined;
  if (!local) return undefined;
  const passed = new Set<string>();
  for (let { id } = local;;) {
    const row = await readChain(sql, id);
    if (!row) {
      await addChain(sql, id, placeOf(root));
      continue;
    }
    const reader = row.continuedAs === null && readerAfter(root, row.head);
    if (reader && row.droppedAt) await reviveChain(sql, id);
    else if (reader) {
      if (id === local.id && row.head.seq < local.copied) {
        const message = `the database had chain ${id} up to record ${local.copied}, and now ` +
          `has it up to ${row.head.seq}; copying the rest again`;
        notice("ledger_copy_restored", { message });
      }
      if (row.prunedThrough > 0) await deletePruned(sql, id);
      return { id, reader, head: row.head };
    } else if (row.continuedAs !== null) {
      if (passed.has(id)) throw new Error(`chain ${id} is said to continue as itself`);
      passed.add(id);
      id = row.continuedAs;
    } else {
      // The copy is now the only trace of what the files lost, so it is never written over.
      const next = chainId(platform.sha256(`${id} ${row.head.hash}`));
      await endChain(sql, row, next, await lastShared(sql, root, row));
      const message = `the files no longer hold record ${row.head.seq} of chain ${id}; ` +
        `the database keeps that chain, and the files are now copied as chain ${next}`;
      notice("ledger_cut", { message });
    }
  }
}
