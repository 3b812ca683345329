/** How large a parsed result is, and how large it may be. */
import { EncodedJson } from "./encoded.ts";
import { MAX_DEPTH } from "./json_value.ts";

export const MIB = 1024 * 1024;

/** What a value counts for, besides the characters of its keys and strings. */
export const VALUE_BYTES = 8;
export const CONTAINER_BYTES = 32;

/** The limit on a parsed result: 32 times `max_bytes`, but between 256 MiB and 1 GiB. */
export function resultLimit(maxBytes: number): number {
  return Math.min(Math.max(32 * maxBytes, 256 * MIB), 1024 * MIB);
}

export class TooLarge extends Error {
  constructor(limit: number) {
    const raise = limit < resultLimit(Infinity)
      ? "raise max_bytes in [output] (the limit is 32 times that), "
      : "";
    super(
      `the parsed result is larger than the limit of ${Math.floor(limit / MIB)} MiB; ask the ` +
        `tool for fewer rows or columns, ${raise}or use format = "text"`,
    );
  }
}

/** Gives a function that counts bytes, and throws once they are past the limit. */
export function budgetOf(limit: number): (bytes: number) => void {
  let spent = 0;
  return (bytes) => {
    if ((spent += bytes) > limit) throw new TooLarge(limit);
  };
}

export function tooDeep(): Error {
  return new Error(`values nest deeper than the limit of ${MAX_DEPTH}`);
}

function measure(value: unknown, stopAt: number, levels: number, padded: boolean): number {
  if (typeof value === "string") return value.length + (padded ? VALUE_BYTES : 2);
  if (typeof value !== "object" || value === null) return padded ? VALUE_BYTES : 1;
  if (levels === 0) throw tooDeep();
  let size = padded ? CONTAINER_BYTES : 1;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && size <= stopAt; i++) {
      size += measure(value[i], stopAt - size, levels - 1, padded) + (padded ? 0 : 1);
    }
    return size;
  }
  if (value instanceof EncodedJson) return value.bytes.length;
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    if (member === undefined) continue;
    size += key.length + measure(member, stopAt - size, levels - 1, padded) + (padded ? 0 : 4);
    if (size > stopAt) break;
  }
  return size;
}

/** What a value counts for against the limit. The count stops once it is past `stopAt`. */
export function sizeOf(value: unknown, stopAt = Infinity, levels = MAX_DEPTH): number {
  return measure(value, stopAt, levels, true);
}

/** A lower bound on the length of a value's JSON. The count stops once it is past `stopAt`. */
export function leastBytes(value: unknown, stopAt: number): number {
  return measure(value, stopAt, Infinity, false);
}
