/** Every statement that reads or writes the ledger's tables. */
import { concatBytes } from "../../core/encoding.ts";
import type { Head, LedgerRecord } from "../../evidence/record.ts";
import type { Queries } from "../postgres/schema.ts";

/** Where a chain is written. */
export interface Place {
  readonly replica: string;
  readonly dir: string;
}

export interface ChainRow extends Place {
  readonly id: string;
  readonly previous: string | null;
  /** The newest record that was copied. */
  readonly head: Head;
  readonly prunedThrough: number;
  readonly seenAt: Date;
  /** Whether the last process to copy it copied everything before it ended. */
  readonly stopped: boolean;
  /** Whether a process is copying it now. */
  readonly live: boolean;
  /** Set once its files no longer held the head: the chain that they were then copied as. */
  readonly continuedAs: string | null;
  /** The last record that the two have in common. */
  readonly sharedThrough: number;
  readonly droppedAt: Date | null;
}

/** Records that follow `after`, each with its line. */
export interface Batch {
  readonly after: Head;
  readonly records: readonly (readonly [LedgerRecord, Uint8Array])[];
  readonly prunedThrough: number;
}

const PAGE_RECORDS = 1000;
const PAGE_BYTES = 4 * 1024 * 1024;
const MOST_DELETED = 10_000;

const CHAINS = `
  SELECT id, previous, replica, dir, stopped, seen_at AS "seenAt", dropped_at AS "droppedAt",
    json_build_object('seq', head_seq, 'hash', head_hash) AS head,
    pruned_through::float8 AS "prunedThrough",
    NOT stopped AND seen_at > now() - interval '1 minute' AS live,
    continued_as AS "continuedAs", shared_through::float8 AS "sharedThrough"
  FROM toolclad.ledger_chains`;

/** Every chain, oldest first, and the ids of those that are named but have no row. */
export async function readChains(sql: Queries): Promise<{ rows: ChainRow[]; missing: string[] }> {
  const [newest] = await sql.query<{ id: string | null }>("SELECT id FROM toolclad.ledger_newest");
  const rows = await sql.query<ChainRow>(`${CHAINS} ORDER BY began_at, id`);
  const named = new Set([...rows.map(({ previous }) => previous), newest?.id]);
  for (const { id } of rows) named.delete(id);
  return { rows, missing: [...named].filter((id): id is string => typeof id === "string") };
}

export async function readChain(sql: Queries, id: string): Promise<ChainRow | undefined> {
  return (await sql.query<ChainRow>(`${CHAINS} WHERE id = $1`, [id]))[0];
}

/** Makes a chain's row, unless another process has just done so. */
export async function addChain(sql: Queries, id: string, { replica, dir }: Place): Promise<void> {
  await sql.query(
    `WITH added AS (
       INSERT INTO toolclad.ledger_chains (id, previous, replica, dir)
       VALUES ($1, (SELECT id FROM toolclad.ledger_newest LIMIT 1 FOR UPDATE), $2, $3)
       ON CONFLICT DO NOTHING RETURNING id, previous)
     UPDATE toolclad.ledger_newest SET id = added.id FROM added`,
    [id, replica, dir],
  );
}

/**
 * Adds a batch, and moves the head to its end. Another process on the same folder may have added
 * some of it already. Nothing is added, and the answer is false, if the head is anywhere else.
 */
export async function addRecords(
  sql: Queries,
  id: string,
  { after, records, prunedThrough }: Batch,
  { replica, dir, stopped }: Place & { readonly stopped: boolean },
): Promise<boolean> {
  const head = records.at(-1)?.[0] ?? after;
  const moved = await sql.query(
    `WITH moved AS (
       UPDATE toolclad.ledger_chains
       SET head_seq = $2, head_hash = $3, pruned_through = greatest(pruned_through, $4),
         replica = $5, dir = $6, stopped = $7, seen_at = now()
       WHERE id = $1 AND head_hash = ANY ($8) AND dropped_at IS NULL AND continued_as IS NULL
       RETURNING id),
     added AS (
       INSERT INTO toolclad.ledger_records (chain, seq, line)
       SELECT id, seq, substr($9::bytea, (sum(size) OVER (ORDER BY seq) - size + 1)::int, size)
       FROM moved, unnest($10::bigint[], $11::int[]) AS batch (seq, size)
       ON CONFLICT DO NOTHING)
     SELECT id FROM moved`,
    [
      ...[id, head.seq, head.hash, prunedThrough, replica, dir, stopped],
      [after.hash, ...records.map(([{ hash }]) => hash)],
      concatBytes(records.map(([, line]) => line)),
      records.map(([{ seq }]) => seq),
      records.map(([, line]) => line.length),
    ],
  );
  return moved.length > 0;
}

export async function readLine(
  sql: Queries,
  id: string,
  seq: number,
): Promise<Uint8Array | undefined> {
  const [row] = await sql.query<{ line: Uint8Array }>(
    "SELECT line FROM toolclad.ledger_records WHERE chain = $1 AND seq = $2",
    [id, seq],
  );
  return row?.line;
}

/** A page of the lines after a record. With LIMIT, a table without statistics would be sorted whole. */
export function readPage(
  sql: Queries,
  id: string,
  after: number,
): Promise<{ seq: number; line: Uint8Array }[]> {
  return sql.query(
    `SELECT seq::float8, line FROM (
       SELECT seq, line, sum(length(line)) OVER (ORDER BY seq) - length(line) AS ahead
       FROM toolclad.ledger_records WHERE chain = $1 AND seq > $2 AND seq < ${PAGE_RECORDS} + (
         SELECT min(seq) FROM toolclad.ledger_records WHERE chain = $1 AND seq > $2)) AS page
     WHERE ahead < ${PAGE_BYTES} ORDER BY page.seq`,
    [id, after],
  );
}

/** Deletes a chain's pruned records, a few at a time, so that no statement takes long. */
export async function deletePruned(sql: Queries, id: string): Promise<void> {
  for (let deleted = MOST_DELETED; deleted === MOST_DELETED;) {
    const [row] = await sql.query<{ count: number }>(
      `WITH deleted AS (
         DELETE FROM toolclad.ledger_records WHERE chain = $1 AND seq = ANY (ARRAY(
           SELECT seq FROM toolclad.ledger_records WHERE chain = $1
             AND seq <= (SELECT pruned_through FROM toolclad.ledger_chains WHERE id = $1 FOR SHARE)
           ORDER BY seq LIMIT ${MOST_DELETED}))
         RETURNING seq)
       SELECT count(*)::int FROM deleted`,
      [id],
    );
    deleted = row!.count;
  }
}

/** Ends a chain whose files no longer hold its head. */
export async function endChain(
  sql: Queries,
  { id, head }: ChainRow,
  continuedAs: string,
  sharedThrough: number,
): Promise<void> {
  await sql.query(
    `UPDATE toolclad.ledger_chains SET continued_as = $3, shared_through = $4
     WHERE id = $1 AND head_hash = $2 AND continued_as IS NULL`,
    [id, head.hash, continuedAs, sharedThrough],
  );
}

/** Counts all of a chain's records as pruned, unless it has been heard from since it was read. */
export async function dropChain(sql: Queries, row: ChainRow, before: Date): Promise<boolean> {
  const dropped = await sql.query(
    `UPDATE toolclad.ledger_chains SET dropped_at = now(), pruned_through = head_seq
     WHERE id = $1 AND head_hash = $2 AND seen_at < $3 RETURNING id`,
    [row.id, row.head.hash, before],
  );
  return dropped.length > 0;
}

/** Has a chain that was dropped, and whose files have come back, copied from its start. */
export async function reviveChain(sql: Queries, id: string): Promise<void> {
  await sql.query(
    `UPDATE toolclad.ledger_chains
     SET dropped_at = NULL, pruned_through = DEFAULT, head_seq = DEFAULT, head_hash = DEFAULT
     WHERE id = $1 AND dropped_at IS NOT NULL`,
    [id],
  );
}
