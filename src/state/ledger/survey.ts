/** Every replica's chain, and what can be said of each without reading its records. */
import { counted, visible } from "../../core/text.ts";
import type { Fault } from "../../evidence/chain.ts";
import type { RecordReader } from "../../evidence/reader.ts";
import { ORIGIN } from "../../evidence/record.ts";
import type { Database, Queries } from "../postgres/database.ts";
import { type LocalChain, localChain, placeOf, readerAfter, recordsAfter } from "./folder.ts";
import { type ChainRow, type Place, readChains } from "./rows.ts";

export interface Surveyed {
  readonly id: string;
  /** Unknown for a chain that is missing, and is not this folder's. */
  readonly place: Place | undefined;
  readonly row: ChainRow | undefined;
  /** Set if its files are in this machine's evidence root. */
  readonly local?: {
    readonly uncopied: number;
    /** Reads the records that are not in the database yet, unless the two disagree. */
    readonly rest: RecordReader | undefined;
  };
  readonly fault: Fault | undefined;
  /** What is no fault, but limits what the chain shows. */
  readonly warning: string | undefined;
}

/** Such as `chain 5f0c1e2d3a4b5c6d of web-1`. */
export function nameOf({ id, place }: Pick<Surveyed, "id" | "place">): string {
  return visible(`chain ${id}${place ? ` of ${place.replica}` : ""}`);
}

type Judged = Pick<Surveyed, "id" | "place" | "fault">;

/** A sentence for each chain that has a fault. */
export function faultsOf(chains: readonly Judged[]): string[] {
  return chains.flatMap((chain) => chain.fault ? `${nameOf(chain)}: ${chain.fault.message}` : []);
}

/** A sentence for each chain that has a warning. */
export function warningsOf(chains: readonly Omit<Surveyed, "fault">[]): string[] {
  return chains.flatMap((chain) => chain.warning ? `${nameOf(chain)}: ${chain.warning}` : []);
}

function missing(message: string): Fault {
  return { kind: "missing", seq: 1, message };
}

export function missingChain(id: string): Surveyed {
  const fault = missing("it is missing from the database");
  return { id, place: undefined, row: undefined, fault, warning: undefined };
}

export function copyCut(had: number, last: number): Fault {
  const message = `its copy was cut: the database had record ${had}, but ends at ${last}`;
  return { kind: "cut", seq: last + 1, message };
}

function samePlace(a: Place, b: Place): boolean {
  return a.replica === b.replica && a.dir === b.dir;
}

function surveyLocal(root: string, { id, copied }: LocalChain, row?: ChainRow): Surveyed {
  const head = row?.head ?? ORIGIN;
  const rest = readerAfter(root, head);
  const uncopied = recordsAfter(root, head.seq);
  let fault: Fault | undefined;
  if (!rest) {
    const last = recordsAfter(root, 0);
    const how = last < head.seq ? `end at record ${last}` : "have another record in that place";
    const message = `its files were cut or rewritten: the database has record ${head.seq}, ` +
      `but the files ${how}`;
    fault = { kind: "cut", seq: Math.min(last + 1, head.seq), message };
  } else if (!row && copied > 0) fault = missingChain(id).fault;
  else if (head.seq < copied) fault = copyCut(copied, head.seq);
  const warning = uncopied > 0 && !row?.live
    ? `the database lacks its newest ${counted(uncopied, "record")}; ` +
      "the next 'serve' or 'run' on this evidence root copies them"
    : undefined;
  return { id, place: placeOf(root), row, local: { uncopied, rest }, fault, warning };
}

function surveyOther(row: ChainRow, successor: string | undefined, here: Place): Surveyed {
  const { id, head, sharedThrough, continuedAs, seenAt } = row;
  const sound = { id, place: row, row, fault: undefined, warning: undefined };
  if (row.droppedAt) return sound;
  if (continuedAs !== null) {
    const message =
      `its files were cut or rewritten: records ${sharedThrough + 1} to ${head.seq} ` +
      `are only in the database, and the files went on as chain ${visible(continuedAs)}`;
    return { ...sound, fault: { kind: "cut", seq: sharedThrough + 1, message } };
  }
  if (successor !== undefined) {
    const lost = row.stopped ? "" : `, and any record from after ${seenAt.toISOString()}`;
    const warning = `its files are gone, with its outputs${lost}; ` +
      `chain ${visible(successor)} has taken its place`;
    return { ...sound, warning };
  }
  if (samePlace(row, here)) {
    return { ...sound, fault: missing(`its files are missing from ${visible(row.dir)}`) };
  }
  const warning = `its replica fell silent at ${seenAt.toISOString()} without stopping, ` +
    "so its disk may hold later records";
  return row.live || row.stopped ? sound : { ...sound, warning };
}

/** Runs `read` on one moment of the database, which a copy or a prune under way cannot change. */
export function withSurvey<Read>(
  database: Database,
  root: string,
  read: (chains: Surveyed[], sql: Queries) => Promise<Read>,
): Promise<Read> {
  // The note comes first: it must not know of records that were copied after that moment.
  const noted = localChain(root);
  const here = placeOf(root);
  return database.transaction(async (sql) => {
    await sql.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    const { rows, missing } = await readChains(sql);
    const rowOf = new Map(rows.map((row) => [row.id, row]));
    let local = noted ?? localChain(root);
    // The note is rewritten a moment after the database has ended its chain.
    const continued = local && rowOf.get(local.id)?.continuedAs;
    if (continued) local = { id: continued, copied: 0 };

    const chains = missing.filter((id) => id !== local?.id).map(missingChain);
    const latest = new Map<string, string>();
    const keyOf = ({ replica, dir }: Place): string => JSON.stringify([replica, dir]);
    const bySeen = [...rows].sort((a, b) => Number(a.seenAt) - Number(b.seenAt));
    for (const row of bySeen) latest.set(keyOf(row), row.id);
    if (local) latest.set(keyOf(here), local.id);
    for (const row of rows.filter(({ id }) => id !== local?.id)) {
      const successor = latest.get(keyOf(row));
      chains.push(surveyOther(row, successor === row.id ? undefined : successor, here));
    }
    if (local) {
      const row = rowOf.get(local.id);
      chains.push(surveyLocal(root, local, row));
    }
    return read(chains, sql);
  });
}
