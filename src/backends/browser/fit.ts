/** Makes a result fit its limit and stay valid JSON. */
import type { Table } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";

const encode = (value: unknown): Uint8Array => utf8(JSON.stringify(value));
const sizeOf = (value: unknown): number => encode(value).length;

function cutText(text: string, room: number): string {
  let [fits, tooLong] = [0, Math.min(text.length, room)];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >> 1;
    if (sizeOf(text.slice(0, middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return text.slice(0, fits).replace(/[\ud800-\udbff]$/, "");
}

/** The start of a value that is too large, in `room` bytes; `undefined` if it has none. */
function cut(value: unknown, room: number): unknown {
  if (room < 2) return undefined;
  if (typeof value === "string") return cutText(value, room);
  if (typeof value !== "object" || value === null) return undefined;
  const isList = Array.isArray(value);
  const kept: [string, unknown][] = [];
  let left = room - 2;
  for (const [key, item] of Object.entries(value)) {
    left -= (kept.length > 0 ? 1 : 0) + (isList ? 0 : sizeOf(key) + 1);
    const size = sizeOf(item);
    // A record in a list is kept whole or not at all.
    const isRecord = isList && typeof item === "object";
    const part = size <= left ? item : isRecord ? undefined : cut(item, left);
    if (part !== undefined) kept.push([key, part]);
    if (size > left) break;
    left -= size;
  }
  return isList ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** What does not fit is dropped from the end, so the bulk of a result should come last. */
export function fit(
  result: Table<unknown>,
  maxBytes: number,
): { output: Uint8Array; truncated: boolean } {
  const whole = encode(result);
  if (whole.length <= maxBytes) return { output: whole, truncated: false };
  return { output: encode(cut(result, maxBytes)), truncated: true };
}
