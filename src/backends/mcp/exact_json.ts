/** The client uses plain `JSON`, which rounds integers past 2^53 and drops a repeated key. */
import { isTable, type Table } from "../../core/data.ts";
import { parseJson } from "../../output/parse/json.ts";
import { platform } from "../../platform/mod.ts";

/** Random, so that no caller's text can pass for a number. */
const MARK = platform.randomHex(16);
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** Prepares the value of a numeric argument, in which a string is an integer past 2^53. */
export function markIntegers(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(markIntegers);
  return typeof value === "string" && /^-?\d+$/.test(value) ? MARK + value : value;
}

/** An outgoing message, with each marked integer as bare digits. */
export function withBareIntegers(json: string): string {
  return json.replace(MARKED, "$1");
}

/** An incoming message, with each integer past 2^53 in quotes and each repeated key renamed. */
export function withExactValues(json: string): string {
  const warnings: string[] = [];
  try {
    const message = parseJson(json, { warn: (sentence) => warnings.push(sentence) });
    if (warnings.length > 0 && isTable(message) && isTable(message.result)) {
      return JSON.stringify({ ...message, result: { ...message.result, [MARK]: warnings } });
    }
    return /\d{16}/.test(json) ? JSON.stringify(message) : json;
  } catch {
    // The client says what is wrong with it.
    return json;
  }
}

/** What {@link withExactValues} had to say about a result. */
export function warningsOn(result: Table<unknown>): string[] {
  return result[MARK] as string[] | undefined ?? [];
}
