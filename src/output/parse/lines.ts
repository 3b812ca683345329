import { setOwn } from "../../core/data.ts";
import { compilePattern } from "../../core/pattern.ts";
import { quoted } from "../../core/text.ts";
import { sizeOf } from "../size.ts";
import { CUT_RECORD, type Parser } from "./parser.ts";

/** The pieces between separators. What follows the last one in cut output is not whole. */
function* piecesOf(text: string, separator: string, truncated: boolean): Generator<string> {
  let start = 0;
  for (let end; (end = text.indexOf(separator, start)) >= 0; start = end + separator.length) {
    yield text.slice(start, end);
  }
  if (!truncated) yield text.slice(start);
}

/** A record for each line that is not blank, from the named groups of `[output] pattern`. */
export const parseLines: Parser = (text, options) => {
  const { separator, skip: skipSource } = options.lines ?? {};
  const pattern = compilePattern(options.pattern ?? "");
  const skip = skipSource === undefined ? undefined : compilePattern(skipSource);
  if (options.truncated && !text.endsWith(separator ?? "\n")) options.warn(CUT_RECORD);
  const records = [];
  let number = 0;
  for (const piece of piecesOf(text, separator ?? "\n", options.truncated)) {
    number++;
    if ((separator ? piece : piece.trim()) === "") continue;
    const line = !separator && piece.endsWith("\r") ? piece.slice(0, -1) : piece;
    const groups = pattern.groups(line);
    if (!groups) {
      if (skip?.matches(line)) continue;
      throw new Error(
        `${separator ? "record" : "line"} ${number} does not match 'output.pattern' as a whole; ` +
          `widen the pattern, or set skip in [output.lines]. It is ${quoted(line)}`,
      );
    }
    const record = {};
    for (const name of pattern.groupNames) setOwn(record, name, groups.get(name) ?? null);
    options.spend(sizeOf(record));
    records.push(record);
  }
  return records;
};
