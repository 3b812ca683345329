import { MAX_DEPTH } from "../json_value.ts";
import { type Parser, wholeLines } from "./parser.ts";

/** Whether a number in the value may have been rounded. Throws if the value nests too deep. */
function mayBeRounded(value: unknown, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  if (depth >= MAX_DEPTH) throw new Error(`values nest deeper than the limit of ${MAX_DEPTH}`);
  let found = false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) found = mayBeRounded(value[i], depth + 1) || found;
  } else {
    for (const key in value) {
      const item = (value as Record<string, unknown>)[key];
      if (typeof item !== "string") found = mayBeRounded(item, depth + 1) || found;
    }
  }
  return found;
}

/** Puts quotes round the numbers of valid JSON that a double would change beyond recognition. */
function quoteBigNumbers(json: string): string {
  let inString = false;
  // Escapes, quotes and numbers are matched apart: a regex for whole strings can overflow.
  return json.replace(/\\u....|\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    if (inString || token === '"') return token;
    const fits = /^-?\d+$/.test(token) ? Number.isSafeInteger : Number.isFinite;
    return fits(Number(token)) ? token : `"${token}"`;
  });
}

function parseExactly(json: string): unknown {
  const value = JSON.parse(json);
  return mayBeRounded(value, 0) ? JSON.parse(quoteBigNumbers(json)) : value;
}

/** One JSON value. An integer past 2^53 becomes a string of its digits. */
export const parseJson: Parser = (text, { truncated }) => {
  if (truncated && /\d$/.test(text)) throw new Error("it ends in a number");
  return /\S/.test(text) ? parseExactly(text) : null;
};

/** One JSON value on each line that is not blank. */
export const parseJsonLines: Parser = (text, { truncated }) => {
  const lines = (truncated ? wholeLines(text) : text).split("\n");
  const values = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    if (line[0] !== "{" && line.trim() === "") continue;
    try {
      values.push(parseExactly(line));
    } catch (error) {
      throw new Error(`line ${index + 1}: ${(error as Error).message}`);
    }
  }
  return values;
};
