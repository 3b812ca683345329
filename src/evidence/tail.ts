/** Finds where the chain ends, at a cost that does not grow with the ledger. */
import type { OpenFile } from "../platform/interface.ts";
import { decode, follows, hashField, type Link, parseLink, type Tail } from "./record.ts";
import { listSegments, openSegment, readLines } from "./segments.ts";

/** Whether this record ends where it was last seen to end. With `last`, nothing may follow it. */
export function endsAt(
  file: OpenFile,
  { hash, end }: Pick<Tail, "hash" | "end">,
  last = false,
): boolean {
  const ending = `${hashField(hash)}\n`;
  return decode(file.read(end - ending.length, ending.length + Number(last))) === ending;
}

/** The records that continue the chain from `tail`. Of rivals for a place, the first has it. */
export function* successors(file: OpenFile, tail: Tail): Generator<Tail> {
  for (const { bytes, end } of readLines(file, tail.end, file.info().size)) {
    const link = parseLink(bytes);
    if (typeof link === "string" || !follows(link, tail)) continue;
    tail = { seq: link.seq, hash: link.hash, end, closed: link.kind === "rollover" };
    yield tail;
    if (tail.closed) return;
  }
}

function lastLink(file: OpenFile, size: number): { link: Link; start: number } | undefined {
  for (let window = 2048;; window *= 8) {
    const from = Math.max(0, size - window);
    let last;
    for (const { bytes, start } of readLines(file, from, size)) {
      if (start === from && from > 0) continue; // The window may have begun inside this line.
      const link = parseLink(bytes);
      if (typeof link !== "string") last = { link, start };
    }
    if (last || from === 0) return last;
  }
}

/** A segment's last record; `undefined` if it has none yet. */
export function findTail(file: OpenFile): Tail | undefined {
  const last = lastLink(file, file.info().size);
  if (!last) return undefined;
  // That line may have lost its place, but the record that it meant to follow is in the chain.
  const { link, start } = last;
  const end = Math.min(link.prev_end, start);
  let tail: Tail = { seq: link.seq - 1, hash: link.prev, end, closed: false };
  for (const next of successors(file, tail)) tail = next;
  return tail;
}

/** The newest segment that holds a record. */
export function newestSegment(dir: string): number | undefined {
  for (const segment of listSegments(dir).reverse()) {
    const file = openSegment(dir, segment);
    if (!file) return newestSegment(dir); // Pruned just now, so there is a newer one.
    try {
      if (lastLink(file, file.info().size)) return segment;
    } finally {
      file.close();
    }
  }
  return undefined;
}

/** The number of the newest record; 0 if there is none. */
export function headOf(dir: string): number {
  const segment = newestSegment(dir);
  if (segment === undefined) return 0;
  const file = openSegment(dir, segment);
  if (!file) return headOf(dir);
  try {
    return findTail(file)?.seq ?? 0;
  } finally {
    file.close();
  }
}
