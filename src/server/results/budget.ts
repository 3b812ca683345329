/** Measuring and cutting text by the bytes that it takes inside a JSON message. */
import { utf8 } from "../../core/encoding.ts";
import { leastBytes } from "../../output/size.ts";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function jsonBytes(value: unknown): number {
  return utf8(JSON.stringify(value)).length;
}

export function fits(value: unknown, limit: number): boolean {
  return leastBytes(value, limit) <= limit && jsonBytes(value) <= limit;
}

/** The start of the character that the byte at `offset` is part of. */
export function characterStart(bytes: Uint8Array, offset: number): number {
  let start = Math.max(0, Math.min(offset, bytes.length));
  while (start > 0 && (bytes[start]! & 0xc0) === 0x80) start--;
  return start;
}

function escapedSize(byte: number): number {
  if (byte === 0x22 || byte === 0x5c || byte === 0x0a || byte === 0x0d || byte === 0x09) return 2;
  return byte < 0x20 ? 6 : 1;
}

/** Where the longest text from `start` ends that takes at most `room` bytes as a JSON string. */
export function reach(bytes: Uint8Array, start: number, room: number): number {
  let end = start;
  while (end < bytes.length && (room -= escapedSize(bytes[end]!)) >= 0) end++;
  return characterStart(bytes, end);
}

export function textBetween(bytes: Uint8Array, start: number, end: number): string {
  return decoder.decode(bytes.subarray(start, end));
}

/** The two ends of a UTF-8 text, which together take at most `room` bytes as JSON strings. */
export function headAndTail(bytes: Uint8Array, room: number): { head: string; tail: string } {
  const headEnd = reach(bytes, 0, room / 2);
  let tailStart = bytes.length;
  for (let left = room / 2; tailStart > headEnd; tailStart--) {
    if ((left -= escapedSize(bytes[tailStart - 1]!)) < 0) break;
  }
  while ((bytes[tailStart]! & 0xc0) === 0x80) tailStart++;
  return {
    head: textBetween(bytes, 0, headEnd),
    tail: textBetween(bytes, tailStart, bytes.length),
  };
}

/** The text, with its middle left out if it takes more than `room` bytes as a JSON string. */
export function shorten(text: string, room: number): string {
  if (fits(text, room)) return text;
  const ends = text.length > 2 * room ? text.slice(0, room) + text.slice(-room) : text;
  const gap = " [... cut ...] ";
  const { head, tail } = headAndTail(utf8(ends), room - gap.length - 2);
  return head + gap + tail;
}

/** As many whole warnings as fit, since a caller must not take the answer to have none. */
export function fewerWarnings(warnings: readonly string[], room: number): string[] {
  const kept = warnings.map((warning) => shorten(warning, room / 2));
  const rest = (): string[] =>
    kept.length < warnings.length ? [`And ${warnings.length - kept.length} more.`] : [];
  while (!fits([...kept, ...rest()], room)) kept.pop();
  return [...kept, ...rest()];
}
