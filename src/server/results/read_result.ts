/** Reading a stored result by range, by text search or by JMESPath, within the budget. */
import { utf8 } from "../../core/encoding.ts";
import type { ByteSource } from "../../output/encoded.ts";
import { narrows } from "../../output/narrow.ts";
import type { Selection } from "../../output/query.ts";
import { takeTurns } from "../../output/turns.ts";
import { characterStart, jsonBytes, reach, textBetween } from "./budget.ts";
import { query } from "./query.ts";
import { findResult, type ResultStorage } from "./stored_result.ts";

export interface Reading extends Selection {
  readonly offset?: number | undefined;
  readonly length?: number | undefined;
  readonly search?: string | undefined;
}

interface Match {
  readonly offset: number;
  readonly line: number;
  readonly text: string;
}

/** Room for the keys and numbers around the text. */
const FRAME_BYTES = 160;
/** With the longest search text, one match still fits the smallest budget. */
const CONTEXT_BYTES = 100;
const SEARCH_STRIDE = 64 * 1024;
const LINE_FEED = 0x0a;

/** The longest character has this many bytes. */
const CHARACTER_BYTES = 4;

function range(
  source: ByteSource,
  { offset = 0, length = Infinity }: Reading,
  room: number,
): object {
  const base = Math.max(0, Math.min(offset, source.length) - CHARACTER_BYTES);
  const bytes = source.read(base, room + 3 * CHARACTER_BYTES);
  const start = characterStart(bytes, offset - base);
  let end = Math.min(reach(bytes, start, room), characterStart(bytes, start + length));
  // A length that ends inside the first character still makes headway.
  if (end === start && end < bytes.length) {
    do end++; while ((bytes[end]! & 0xc0) === 0x80);
  }
  const text = textBetween(bytes, start, end);
  return {
    offset: base + start,
    ...base + end < source.length && { next_offset: base + end },
    text,
  };
}

function lowerCase(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
}

/** The line around a match, or as much of a long line as gives it context. */
function excerpt(bytes: Uint8Array, at: number, length: number): [number, number] {
  let [start, end] = [at, at + length];
  while (start > Math.max(0, at - CONTEXT_BYTES) && bytes[start - 1] !== LINE_FEED) start--;
  const limit = Math.min(bytes.length, end + CONTEXT_BYTES);
  while (end < limit && bytes[end] !== LINE_FEED) end++;
  return [characterStart(bytes, start), characterStart(bytes, end)];
}

async function search(
  source: ByteSource,
  text: string,
  from: number,
  room: number,
): Promise<object> {
  const needle = utf8(text).map(lowerCase);
  const margin = needle.length + CONTEXT_BYTES + CHARACTER_BYTES;
  const matches: Match[] = [];
  const turn = takeTurns();
  let line = 1;
  for (let stride = 0; stride < source.length; stride += SEARCH_STRIDE) {
    await turn();
    // The margins hold the end of a match that begins in this stride, and its context.
    const base = Math.max(0, stride - margin);
    const bytes = source.read(base, SEARCH_STRIDE + 2 * margin);
    const stop = Math.min(stride - base + SEARCH_STRIDE, bytes.length - needle.length + 1);
    for (let at = stride - base; at < stop; at++) {
      if (at > 0 && bytes[at - 1] === LINE_FEED) line++;
      let matched = 0;
      while (matched < needle.length && lowerCase(bytes[at + matched]!) === needle[matched]) {
        matched++;
      }
      if (matched < needle.length || base + at < from) continue;
      const [start, end] = excerpt(bytes, at, needle.length);
      const match = { offset: base + at, line, text: textBetween(bytes, start, end) };
      if ((room -= jsonBytes(match) + 1) < 0) return { next_offset: match.offset, matches };
      matches.push(match);
      // A further match that this excerpt shows whole is not listed again.
      from = base + end - needle.length + 1;
    }
  }
  return { matches };
}

/** A query and any narrowing are applied first; the range or the search then refers to what they selected. */
export async function readResult(
  handle: string,
  reading: Reading,
  storage: ResultStorage,
  signal?: AbortSignal,
): Promise<object> {
  if (storage.shared) await storage.shared.fetch(handle, storage);
  const { format, bytes, passing } = reading.query === undefined && !narrows(reading)
    ? findResult(handle, storage)
    : await query(handle, reading, storage, signal);
  const room = storage.budget - FRAME_BYTES;
  try {
    const part = reading.search === undefined
      ? range(bytes, reading, room)
      : await search(bytes, reading.search, reading.offset ?? 0, room);
    return { format, total_bytes: bytes.length, ...part };
  } finally {
    if (passing) bytes.release();
  }
}
