/** The chain in an evidence root: what it is called, and whether it agrees with its copy. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { RecordReader } from "../../evidence/reader.ts";
import { decode, follows, type Head, isCount } from "../../evidence/record.ts";
import { ledgerDir, removeIfThere, syncPath } from "../../evidence/segments.ts";
import { headOf } from "../../evidence/tail.ts";
import { CHAIN_ID_LENGTH, isChainId } from "../../evidence/verify.ts";
import { hostName } from "../../platform/host_name.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import type { Place } from "./rows.ts";

const NOTE_VERSION = 1;

export interface LocalChain {
  readonly id: string;
  /** The database is known to have had the records up to this one. */
  readonly copied: number;
}

/** An id comes from a hash, so that the processes on one folder choose the same without a lock. */
export function chainId(hash: string): string {
  return hash.slice(0, CHAIN_ID_LENGTH);
}

export function placeOf(root: string): Place {
  return { replica: hostName(), dir: root };
}

function notePath(root: string): string {
  return join(ledgerDir(root), "copy.json");
}

function readNote(root: string): LocalChain | undefined {
  const path = notePath(root);
  if (!platform.files.lstat(path)) return undefined;
  const text = decode(platform.files.read(path));
  let note: Record<string, unknown> | undefined;
  try {
    note = JSON.parse(text);
  } catch { /* It is refused below. */ }
  if (note?.copy_version === NOTE_VERSION && isChainId(note.chain) && isCount(note.copied)) {
    return { id: note.chain, copied: note.copied };
  }
  throw new ToolCladError(
    "evidence_unavailable",
    `${quoted(path)} must be JSON with copy_version ${NOTE_VERSION}, chain and copied; ` +
      "use a newer toolclad if one wrote it, and otherwise delete it",
  );
}

/** A chain is named for its first record. The note keeps that name once the record is pruned. */
export function localChain(root: string): LocalChain | undefined {
  const noted = readNote(root);
  if (noted) return noted;
  const [first] = new RecordReader(root).read();
  return first && { id: chainId(first.hash), copied: 0 };
}

export async function writeNote(root: string, { id, copied }: LocalChain): Promise<void> {
  const draft = `${notePath(root)}.${platform.randomHex(8)}.tmp`;
  try {
    const note = { copy_version: NOTE_VERSION, chain: id, copied };
    platform.files.create(draft, `${JSON.stringify(note)}\n`);
    await syncPath(draft);
    platform.files.rename(draft, notePath(root));
  } finally {
    removeIfThere(draft);
  }
}

/** How many records on disk come after this one. */
export function recordsAfter(root: string, seq: number): number {
  return Math.max(0, headOf(ledgerDir(root)) - seq);
}

/**
 * A reader of what follows `head` on disk, or nothing if the files end before it or have another
 * record in its place. Where they have a gap, the chain's own check says if a prune explains it.
 */
export function readerAfter(root: string, head: Head): RecordReader | undefined {
  if (head.seq === 0) return new RecordReader(root);
  const reader = new RecordReader(root, head.seq - 1);
  const [found] = reader.read();
  if (!found) return undefined;
  if (found.seq === head.seq) return found.hash === head.hash ? reader : undefined;
  const fits = found.seq > head.seq + 1 || follows(found, head);
  return fits ? new RecordReader(root, head.seq) : undefined;
}
