/** The ledger's records, joined into calls. */
import { STATUSES } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import { namesCall } from "../core/short_id.ts";
import { quoted } from "../core/text.ts";
import type { Chain } from "./chain.ts";
import type { HostFacts } from "./entries.ts";
import type { LedgerRecord } from "./record.ts";
import { type Walk, walkLedger } from "./walk.ts";

/** `unfinished` is a call that is still running, or whose toolclad was killed. */
export const CALL_STATUSES: readonly string[] = [...STATUSES, "refused", "unfinished"];

export type CallRecord = Extract<LedgerRecord, { scan_id: string }>;

export interface Call extends Omit<HostFacts, "sudo"> {
  /** The number and time of its first record. */
  readonly seq: number;
  readonly time: string;
  readonly scan_id: string;
  readonly tool: string;
  /** `null` once its intent has been pruned. */
  readonly principal: string | null;
  readonly status: string;
  readonly approver?: string;
  /** With shared state: the chain that holds it, and the machine that writes that chain. */
  readonly chain?: string;
  readonly replica?: string;
}

export interface CallFilter {
  readonly tool?: string | undefined;
  readonly status?: string | undefined;
  readonly principal?: string | undefined;
  /** Matches the call on that host, and its parent. */
  readonly host?: string | undefined;
  /** ISO times in UTC, as records hold them. */
  readonly since?: string | undefined;
  readonly until?: string | undefined;
  readonly limit: number;
}

/** Checks the two parts of a filter that the command line and the console read alike. */
export function statusAndLimit(
  status: string | undefined,
  limit: string,
  most: number,
  refuse: (name: string, rule: string) => never,
): Pick<CallFilter, "status" | "limit"> {
  if (status !== undefined && !CALL_STATUSES.includes(status)) {
    refuse("status", `one of ${CALL_STATUSES.join(", ")}`);
  }
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > most) {
    refuse("limit", most < Infinity ? `a number from 1 to ${most}` : "a whole number above 0");
  }
  return { status, limit: Number(limit) };
}

export function isCallRecord(record: LedgerRecord): record is CallRecord {
  return record.kind === "intent" || record.kind === "result" || record.kind === "refusal";
}

/** What is known of a call once this record has been read. */
function advance(call: Call | undefined, record: CallRecord): Call {
  const { seq, time, scan_id, tool, host, hosts, parent } = call ?? record;
  const principal = record.kind === "result" ? call?.principal ?? null : record.principal;
  const unended = record.kind === "intent" ? "unfinished" : "refused";
  const status = record.kind === "result" ? record.status : unended;
  const where = { ...hosts && { hosts }, ...host && { host }, ...parent && { parent } };
  const approver = record.kind === "intent" ? record.approver : call?.approver;
  return { seq, time, scan_id, tool, principal, status, ...approver && { approver }, ...where };
}

function matches(call: Call, filter: CallFilter): boolean {
  const { tool, status, principal, host, since = call.time, until } = filter;
  return (tool ?? call.tool) === call.tool && (status ?? call.status) === call.status &&
    (principal ?? call.principal) === call.principal &&
    (host === undefined || host === call.host || call.hosts?.includes(host) === true) &&
    call.time >= since && (until === undefined || call.time < until);
}

/** The newest calls that match, oldest first, and how many match in all. */
export interface Listed {
  readonly calls: Call[];
  readonly total: number;
}

/** Every record of one call. */
export interface Found {
  readonly call: Call | undefined;
  readonly records: CallRecord[];
  readonly chain: Chain;
}

export function listCalls(
  root: string,
  filter: CallFilter,
  signal?: AbortSignal,
): Promise<Listed & { chain: Chain }> {
  return listInChain((visit) => walkLedger(root, visit, signal), filter);
}

export async function listInChain(
  walk: Walk,
  filter: CallFilter,
): Promise<Listed & { chain: Chain }> {
  const running = new Map<string, Call>();
  let calls: Call[] = [];
  let total = 0;
  const newest = (): Call[] => calls.sort((a, b) => a.seq - b.seq).slice(-filter.limit);
  const keep = (call: Call): void => {
    if (!matches(call, filter)) return;
    total++;
    if (calls.push(call) > 2 * filter.limit) calls = newest();
  };
  const chain = await walk((record) => {
    if (!isCallRecord(record)) return;
    const begun = running.get(record.scan_id);
    if (record.kind === "intent") {
      if (begun) keep(begun);
      running.set(record.scan_id, advance(undefined, record));
    } else {
      running.delete(record.scan_id);
      keep(advance(begun, record));
    }
  });
  running.forEach(keep);
  return { calls: newest(), total, chain };
}

export function findCall(root: string, scanId: string, signal?: AbortSignal): Promise<Found> {
  return findInChain((visit) => walkLedger(root, visit, signal), scanId);
}

export async function findInChain(walk: Walk, scanId: string): Promise<Found> {
  const records: CallRecord[] = [];
  const chain = await walk((record) => {
    if (isCallRecord(record) && namesCall(scanId, record.scan_id)) records.push(record);
  });
  requireOneCall(scanId, records);
  return { call: records.reduce<Call | undefined>(advance, undefined), records, chain };
}

/** A short id may fit more than one call. */
export function requireOneCall(scanId: string, records: readonly CallRecord[]): void {
  const ids = [...new Set(records.map(({ scan_id }) => scan_id))];
  if (ids.length > 1) {
    throw new ToolCladError(
      "usage",
      `${quoted(scanId)} names several calls: ${ids.map(quoted).join(", ")}`,
    );
  }
}
