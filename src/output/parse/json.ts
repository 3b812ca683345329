import { MAX_DEPTH } from "../json_value.ts";
import { CONTAINER_BYTES, tooDeep, TooLarge, VALUE_BYTES } from "../size.ts";
import { mostKeys, withUniqueKeys } from "./json_keys.ts";
import { linesOf, type ParserOptions, type RecordParser } from "./parser.ts";

type JsonOptions = Partial<Pick<ParserOptions, "truncated" | "warn" | "spend">>;

/** All that must be known of a parsed value, found in one walk. */
interface Survey {
  size: number;
  keys: number;
  mayBeRounded: boolean;
}

function survey(value: unknown, depth: number, found: Survey): void {
  if (typeof value !== "object" || value === null) {
    found.size += typeof value === "string" ? VALUE_BYTES + value.length : VALUE_BYTES;
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      found.mayBeRounded = true;
    }
    return;
  }
  if (depth >= MAX_DEPTH) throw tooDeep();
  found.size += CONTAINER_BYTES;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) survey(value[i], depth + 1, found);
    return;
  }
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    found.keys++;
    found.size += key.length;
    if (typeof item === "string") found.size += VALUE_BYTES + item.length;
    else survey(item, depth + 1, found);
  }
}

/** Puts quotes round the numbers of valid JSON that a double would change beyond recognition. */
function quoteBigNumbers(json: string, { warn }: JsonOptions): string {
  let inString = false;
  // Escapes, quotes and numbers are matched apart: a regex for whole strings can overflow.
  return json.replace(/\\u....|\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    if (inString || token === '"') return token;
    if (/^-?\d{16,}\./.test(token) && Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER) {
      warn?.("A number past 2^53 that is written with a fraction was rounded.");
    }
    const fits = /^-?\d+$/.test(token) ? Number.isSafeInteger : Number.isFinite;
    return fits(Number(token)) ? token : `"${token}"`;
  });
}

/** Parses a value that lies `depth` deep. Repeated keys are renamed if there is a way to say so. */
export function parseExactly(json: string, options: JsonOptions, depth = 0): unknown {
  const value = JSON.parse(json);
  const found = { size: 0, keys: 0, mayBeRounded: false };
  survey(value, depth, found);
  if (options.warn && found.keys < mostKeys(json)) {
    const unique = withUniqueKeys(json, options.warn);
    if (unique !== json) return parseExactly(unique, options, depth);
  }
  options.spend?.(found.size);
  return found.mayBeRounded ? JSON.parse(quoteBigNumbers(json, options)) : value;
}

/** One JSON value. An integer past 2^53 becomes a string of its digits. */
export function parseJson(text: string, options: JsonOptions): unknown {
  if (options.truncated && /\d/.test(text.slice(-1))) throw new Error("it ends in a number");
  return /\S/.test(text) ? parseExactly(text, options) : null;
}

/** One JSON value on each line that is not blank. */
export const parseJsonLines: RecordParser = function* (chunks, options) {
  let number = 0;
  for (const line of linesOf(chunks)) {
    number++;
    if (line[0] !== "{" && line.trim() === "") continue;
    let value;
    try {
      value = parseExactly(line, options);
    } catch (error) {
      if (error instanceof TooLarge) throw error;
      throw new Error(`line ${number}: ${(error as Error).message}`);
    }
    yield value;
  }
};
