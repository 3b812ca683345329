/** The calls of all replicas. */
import {
  type Call,
  type CallFilter,
  findInChain,
  type Found,
  isCallRecord,
  type Listed,
  listInChain,
  requireOneCall,
} from "../../evidence/calls.ts";
import type { Chain } from "../../evidence/chain.ts";
import type { LedgerRecord } from "../../evidence/record.ts";
import type { Walk } from "../../evidence/walk.ts";
import type { Database } from "../postgres/database.ts";
import type { Place } from "./rows.ts";
import { type Surveyed, withSurvey } from "./survey.ts";
import { walkOf } from "./walk.ts";

/** A chain whose records have been read. */
export type Walked<Findings extends Chain = Chain> = Omit<Surveyed, "fault"> & Findings;

export interface FoundAnywhere extends Omit<Found, "chain"> {
  /** The chain that holds the call. */
  readonly chain: Walked | undefined;
  readonly chains: Walked[];
  /** Where the call's stored files are, unless they are in this machine's evidence root. */
  readonly elsewhere?: string | undefined;
}

/** Leaves out the calls that lie wholly in the part that another chain also has. */
function withoutShared(walk: Walk, { row }: Surveyed): Walk {
  if (!row?.continuedAs) return walk;
  return (visit) => {
    const begun = new Map<string, [LedgerRecord, Uint8Array]>();
    return walk(async (record, line) => {
      if (!isCallRecord(record)) return;
      const intent = begun.get(record.scan_id);
      begun.delete(record.scan_id);
      if (record.seq > row.sharedThrough) {
        if (intent) await visit(...intent);
        await visit(record, line);
      } else if (record.kind === "intent") begun.set(record.scan_id, [record, line]);
    });
  };
}

function placed(call: Call, id: string, place: Place | undefined): Call {
  return { ...call, chain: id, ...place && { replica: place.replica } };
}

/** Calls from different chains are put in the order of their replicas' clocks. */
export function listEverywhere(
  database: Database,
  root: string,
  filter: CallFilter,
  signal?: AbortSignal,
): Promise<Listed & { chains: Walked[] }> {
  return withSurvey(database, root, async (surveyed, sql) => {
    const chains: Walked[] = [];
    let [calls, total]: [Call[], number] = [[], 0];
    for (const one of surveyed) {
      const listed = await listInChain(withoutShared(walkOf(sql, one, signal), one), filter);
      chains.push({ ...one, ...listed.chain });
      total += listed.total;
      calls = calls.concat(listed.calls.map((call) => placed(call, one.id, one.place)))
        .sort((a, b) => Date.parse(a.time) - Date.parse(b.time)).slice(-filter.limit);
    }
    return { calls, total, chains };
  });
}

export function findAnywhere(
  database: Database,
  root: string,
  scanId: string,
  signal?: AbortSignal,
): Promise<FoundAnywhere> {
  return withSurvey(database, root, async (surveyed, sql) => {
    const chains: Walked[] = [];
    let best: FoundAnywhere = { call: undefined, records: [], chain: undefined, chains };
    for (const one of surveyed) {
      const { call, records, chain } = await findInChain(walkOf(sql, one, signal), scanId);
      chains.push({ ...one, ...chain });
      requireOneCall(scanId, [...best.records, ...records]);
      // After a cut, two chains can have the call, and one of them may lack its result.
      if (!call || records.length < best.records.length) continue;
      const { id, place, local } = one;
      const elsewhere = local || !place ? undefined : `${place.dir} on ${place.replica}`;
      best = { call: placed(call, id, place), records, chain: chains.at(-1), chains, elsewhere };
    }
    return best;
  });
}
