/** The ledger's files. Each is named for the first record that was written to it. */
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { failedWith, type OpenFile } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join, sep } from "../platform/path.ts";
import { MAX_RECORD_BYTES } from "./record.ts";

/** A segment is closed once it is this long. */
export const SEGMENT_BYTES = 16 * 1024 * 1024;
export const LINE_FEED = 0x0a;

export function ledgerDir(root: string): string {
  return join(root, "ledger");
}

export function segmentPath(dir: string, segment: number): string {
  return `${dir}${sep}${String(segment).padStart(12, "0")}.jsonl`;
}

/** The segments in a ledger's folder, oldest first. Links are never followed. */
export function listSegments(dir: string): number[] {
  const kind = platform.files.lstat(dir)?.kind;
  if (kind === undefined) return [];
  if (kind !== "dir") {
    throw new ToolCladError(
      "evidence_unavailable",
      `${quoted(dir)} must be a folder, not a link or a file`,
    );
  }
  return platform.files.list(dir)
    .filter((entry) => entry.kind === "file" && /^\d{12}\.jsonl$/.test(entry.name))
    .map((entry) => parseInt(entry.name, 10))
    .sort((a, b) => a - b);
}

/** Opens a segment to read it; `undefined` if a prune has just removed it. */
export function openSegment(dir: string, segment: number): OpenFile | undefined {
  try {
    return platform.files.open(segmentPath(dir, segment), "read");
  } catch (thrown) {
    if (failedWith(thrown, "ENOENT")) return undefined;
    throw thrown;
  }
}

/** Removes a file that another process may be removing too. */
export function removeIfThere(path: string): void {
  try {
    platform.files.remove(path);
  } catch (thrown) {
    if (!failedWith(thrown, "ENOENT")) throw thrown;
  }
}

/** Makes a file, or the names in a folder, survive a power cut. */
export async function syncPath(path: string): Promise<void> {
  if (platform.os === "windows") return; // It cannot flush what was opened for reading.
  const file = platform.files.open(path, "read");
  try {
    await file.sync();
  } finally {
    file.close();
  }
}

const TOO_LONG = Uint8Array.of(0);

export interface Line {
  /** Without the line feed. A placeholder stands for a line too long to be a record. */
  readonly bytes: Uint8Array;
  readonly start: number;
  /** The offset after the line feed. */
  readonly end: number;
}

/** The finished lines between two offsets, read a piece at a time. */
export function* readLines(file: OpenFile, from: number, to: number): Generator<Line> {
  const piece = 256 * 1024;
  let [start, position, length] = [from, from, piece];
  while (position < to) {
    const bytes = file.read(position, Math.min(length, to - position));
    let used = 0;
    for (let stop; (stop = bytes.indexOf(LINE_FEED, used)) >= 0; used = stop + 1) {
      const whole = start === position + used;
      const end = position + stop + 1;
      yield { bytes: whole ? bytes.subarray(used, stop) : TOO_LONG, start, end };
      start = end;
    }
    if (used > 0) [position, length] = [position + used, piece];
    else if (bytes.length < length) return;
    else if (length < MAX_RECORD_BYTES) length *= 4;
    else position += length;
  }
}
