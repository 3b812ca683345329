import { concatBytes, utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { blocksOf, type ByteSource, EncodedJson, type HeldBytes } from "../../output/encoded.ts";
import { jsonPieces, textPieces } from "../../output/json_text.ts";
import { MIB } from "../../output/size.ts";
import { takeTurns } from "../../output/turns.ts";
import { Spool } from "../../pipeline/worker/spool.ts";
import { HandleStore, newHandle } from "../../state/handles.ts";
import { headAndTail } from "./budget.ts";

/** A result as the UTF-8 text that offsets and searches refer to. */
export interface StoredResult {
  /** `text` is a tool's own output; `json` is the JSON of `results`. */
  readonly format: "text" | "json";
  readonly bytes: HeldBytes;
  /** Set if it is in no store, so that whoever reads it also releases it. */
  readonly passing?: true;
}

/** Where a caller's large results go, and from what size. */
export interface ResultStorage {
  readonly store: HandleStore<StoredResult>;
  /** Set where replicas share results. */
  readonly shared?: {
    keep(owner: string, handle: string, stored: StoredResult): Promise<void>;
    /** Brings a result into `store`, if there is one. */
    fetch(handle: string, storage: ResultStorage): Promise<void>;
  } | undefined;
  readonly owner: string;
  readonly budget: number;
  /** Whether replies are text alone. */
  readonly compact?: boolean | undefined;
}

/** A byte on disk counts for this much of one in memory, so the store holds 1 GiB there. */
const DISK_WEIGHT = 1 / 16;
/** Each file holds a descriptor, so it counts for no less than this: at most 64 are open. */
const LEAST_FILE_WEIGHT = MIB;

export const KEPT = { count: 256, bytes: 64 * MIB, lifetimeMs: 60 * 60_000 };

export function createResultStore(): HandleStore<StoredResult> {
  return new HandleStore({ ...KEPT, onEvict: ({ bytes }) => bytes.release() });
}

export function keepResult(
  stored: StoredResult,
  { store, owner }: ResultStorage,
  handle?: string,
): string {
  const { onDisk, length } = stored.bytes;
  const weight = onDisk ? Math.max(length * DISK_WEIGHT, LEAST_FILE_WEIGHT) : length;
  return store.put(owner, stored, weight, handle);
}

export function findResult(handle: string, { store, owner }: ResultStorage): StoredResult {
  const stored = store.get(owner, handle);
  if (stored) return stored;
  throw new ToolCladError("not_found", "you have no result with that handle: it may have expired");
}

/**
 * Writes a value out without holding up other calls. A string is kept as the text that it is.
 * Takes over any encoded results in the value.
 */
export async function toStored(value: unknown): Promise<StoredResult> {
  if (value instanceof EncodedJson) return { format: "json", bytes: value.bytes };
  const bytes = new Spool();
  const turn = takeTurns();
  const copied = new Set<HeldBytes>();
  for (const piece of typeof value === "string" ? textPieces(value) : jsonPieces(value)) {
    if (typeof piece !== "string") copied.add(piece.bytes);
    for (const block of typeof piece === "string" ? [utf8(piece)] : blocksOf(piece.bytes)) {
      bytes.append(block);
      await turn();
    }
  }
  for (const source of copied) source.release();
  return { format: typeof value === "string" ? "text" : "json", bytes };
}

/** Plain output is stored as the text that it is. */
export function storedForm(results: Record<string, unknown>): unknown {
  const isText = typeof results.raw_output === "string" && Object.keys(results).length === 1;
  return isText ? results.raw_output : results;
}

/** Stores a value, and gives its handle and its bytes. */
export async function keepValue(
  value: unknown,
  storage: ResultStorage,
): Promise<[string, ByteSource]> {
  const stored = await toStored(value);
  const handle = newHandle();
  // Before the store has it, since the store may release it at any time.
  if (storage.shared) await storage.shared.keep(storage.owner, handle, stored);
  return [keepResult(stored, storage, handle), stored.bytes];
}

/** The two ends of a stored result, which together take at most `room` bytes as JSON strings. */
export function previewOf(bytes: ByteSource, room: number): { head: string; tail: string } {
  const each = Math.max(0, Math.ceil(room));
  const ends = bytes.length <= 2 * each
    ? bytes.read(0, bytes.length)
    : concatBytes([bytes.read(0, each), bytes.read(bytes.length - each, each)]);
  return headAndTail(ends, room);
}
