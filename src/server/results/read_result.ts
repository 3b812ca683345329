/** Reading a stored result by range, by text search or by JMESPath, within the budget. */
import { utf8 } from "../../core/encoding.ts";
import { characterStart, jsonBytes, reach, textBetween } from "./budget.ts";
import { query } from "./query.ts";
import { type StoredResult, takeTurns, toStored } from "./stored_result.ts";

export interface Reading {
  readonly offset?: number | undefined;
  readonly length?: number | undefined;
  readonly search?: string | undefined;
  readonly query?: string | undefined;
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

function range(
  bytes: Uint8Array,
  { offset = 0, length = Infinity }: Reading,
  room: number,
): object {
  const start = characterStart(bytes, offset);
  let end = Math.min(reach(bytes, start, room), characterStart(bytes, start + length));
  // A length that ends inside the first character still makes headway.
  if (end === start && end < bytes.length) {
    do end++; while ((bytes[end]! & 0xc0) === 0x80);
  }
  const text = textBetween(bytes, start, end);
  return { offset: start, ...end < bytes.length && { next_offset: end }, text };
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
  bytes: Uint8Array,
  text: string,
  from: number,
  room: number,
): Promise<object> {
  const needle = utf8(text).map(lowerCase);
  const matches: Match[] = [];
  const turn = takeTurns();
  let line = 1;
  for (let at = 0; at + needle.length <= bytes.length; at++) {
    if (at % SEARCH_STRIDE === 0) await turn();
    if (at > 0 && bytes[at - 1] === LINE_FEED) line++;
    let matched = 0;
    while (matched < needle.length && lowerCase(bytes[at + matched]!) === needle[matched]) {
      matched++;
    }
    if (matched < needle.length || at < from) continue;
    const [start, end] = excerpt(bytes, at, needle.length);
    const match = { offset: at, line, text: textBetween(bytes, start, end) };
    if ((room -= jsonBytes(match) + 1) < 0) return { next_offset: at, matches };
    matches.push(match);
    // A further match that this excerpt shows whole is not listed again.
    from = end - needle.length + 1;
  }
  return { matches };
}

/** A query is applied first; the range or the search then refers to what it selected. */
export async function readResult(
  stored: StoredResult,
  reading: Reading,
  budget: number,
): Promise<object> {
  const { format, bytes } = reading.query === undefined
    ? stored
    : await toStored(await query(stored, reading.query));
  const room = budget - FRAME_BYTES;
  const part = reading.search === undefined
    ? range(bytes, reading, room)
    : await search(bytes, reading.search, reading.offset ?? 0, room);
  return { format, total_bytes: bytes.length, ...part };
}
