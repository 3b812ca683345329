/** One line of the ledger. docs/reference/evidence.md describes the format. */
import { ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import type { CallEntry } from "./entries.ts";

const LEDGER_VERSION = 1;
export const MAX_RECORD_BYTES = 16 * 1024 * 1024;

/** Ends a segment: the next record opens a new file. */
export interface RolloverEntry {
  readonly kind: "rollover";
}

/** Written before anything is deleted. */
export interface PruneEntry {
  readonly kind: "prune";
  /** Every pruned record was older than this. */
  readonly before: string;
  /** The last record that was pruned. */
  readonly through_seq: number;
  readonly through_hash: string;
  readonly calls: number;
  /** Outputs that were already missing or changed. */
  readonly damaged_outputs: number;
  /** Set by retention, which prunes no record: the last one whose output it deleted. */
  readonly outputs_through?: number;
  /** Also by retention: a later record whose output it deleted out of turn, for its size. */
  readonly output_of?: number;
}

export type Entry = CallEntry | RolloverEntry | PruneEntry;

/** A place in the chain: a record's number and hash. */
export interface Head {
  readonly seq: number;
  readonly hash: string;
}

/** What ties a record into the chain. */
export interface Link extends Head {
  readonly kind: string;
  readonly prev: string;
  /** The offset at which the record before it ends; 0 for the first in a segment. */
  readonly prev_end: number;
}

export type LedgerRecord = Link & Entry & {
  readonly ledger_version: typeof LEDGER_VERSION;
  readonly time: string;
  readonly signature?: string;
};

/** What the first record follows. */
export const ORIGIN: Head = { seq: 0, hash: "0".repeat(64) };

/** The last record in a segment, and the offset at which it ends. */
export interface Tail extends Head {
  readonly end: number;
  readonly closed: boolean;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** A record's text up to its signature: an object that is still open. */
export function recordBody(entry: Entry, after: Head, prevEnd: number, time = new Date()): string {
  const fields = JSON.stringify(entry).slice(1, -1);
  return `{"ledger_version":${LEDGER_VERSION},"seq":${after.seq + 1},` +
    `"time":"${time.toISOString()}",${fields},"prev":"${after.hash}","prev_end":${prevEnd}`;
}

const BODY_START = new RegExp(`^\\{"ledger_version":${LEDGER_VERSION},"seq":(\\d+),`);

/** The number that a line begins with, or `NaN`. It costs far less than reading the record. */
export function seqAtStart(line: Uint8Array): number {
  return Number(BODY_START.exec(decode(line.subarray(0, 48)))?.[1]);
}

export function signatureField(signature: string): string {
  return `,"signature":"${signature}"`;
}

/** How a record ends, before its line feed. The hash covers every byte ahead of this. */
export function hashField(hash: string): string {
  return `,"hash":"${hash}"}`;
}

/** Hashes a record's text and completes its line. */
export function closeRecord(text: string): { line: string; hash: string } {
  const hash = platform.sha256(text);
  return { line: `${text}${hashField(hash)}\n`, hash };
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isHash(value: unknown): value is string {
  return typeof value === "string" && /^[0-9a-f]{64}$/.test(value);
}

/**
 * Reads a line's place in the chain. What an interrupted write leaves is never a whole JSON
 * object, so it is `torn`; an object that is no record is `foreign`.
 */
export function parseLink(line: Uint8Array): Link | "torn" | "foreign" {
  let fields: Record<string, unknown>;
  try {
    if (line[0] !== 0x7b) return "torn";
    fields = JSON.parse(decode(line));
  } catch {
    return "torn";
  }
  const version = fields.ledger_version;
  if (isCount(version) && version > LEDGER_VERSION) {
    throw new ToolCladError(
      "evidence_unavailable",
      `a record has ledger_version ${version}, and this toolclad reads only ${LEDGER_VERSION}; ` +
        "use a newer toolclad",
    );
  }
  const linked = version === LEDGER_VERSION && typeof fields.kind === "string" &&
    isCount(fields.seq) && fields.seq > 0 && isCount(fields.prev_end) &&
    isHash(fields.prev) && isHash(fields.hash);
  return linked ? fields as unknown as Link : "foreign";
}

export function follows(link: Link, head: Head): boolean {
  return link.seq === head.seq + 1 && link.prev === head.hash;
}
