/** `KEY=value` and `Key: value`, as `systemctl show`, `lscpu` and `dpkg -s` print them. */
import { setOwn } from "../../core/data.ts";
import { quoted } from "../../core/text.ts";
import { sizeOf } from "../size.ts";
import { CUT_RECORD, linesOf, type Parser, type ParserOptions, wholeLines } from "./parser.ts";

interface Entry {
  readonly number: number;
  readonly text: string;
  /** The indented lines that carry its value on. */
  more: string;
  readonly afterBlank: boolean;
}

type Fields = Record<string, string | string[]>;

const SEPARATORS = ["=", ":"];
const isIndented = (line: string): boolean => line[0] === " " || line[0] === "\t";

function entriesOf(text: string, { spend }: ParserOptions): Entry[] {
  const entries: Entry[] = [];
  let [number, afterBlank] = [0, false];
  for (const line of linesOf([text])) {
    number++;
    if (line.trim() === "") afterBlank = true;
    if (line.trim() === "" || line[0] === "#") continue;
    const before = afterBlank ? undefined : entries.at(-1);
    // Keys that are aligned on the right, as timedatectl's are, are indented too.
    const isKey = !before || !isIndented(line) || isIndented(entries[0]!.text) ||
      line.includes(": ") && line.indexOf(": ") === before.text.indexOf(": ") && !before.more;
    if (isKey) entries.push({ number, text: line, more: "", afterBlank });
    else before.more += `\n${line.slice(1)}`;
    spend(sizeOf(line) + 64);
    afterBlank = false;
  }
  return entries;
}

function firstSeparator(line: string): string | undefined {
  return /[=:]/.exec(line)?.[0];
}

/** The separator of every line, or none if each line has its own. */
function commonSeparator(entries: readonly Entry[]): string | undefined {
  const common = SEPARATORS.filter((mark) => entries.every(({ text }) => text.includes(mark)));
  if (common.length < 2) return common[0];
  if (new Set(entries.map(({ text }) => firstSeparator(text))).size <= 1) return undefined;
  throw new Error("either = or : may end the keys; set separator in [output.keyvalue]");
}

/** A value that is one quoted string as a shell would read it, and any other as it is. */
function unquoted(value: string): string {
  const [quote, inner] = [value[0], value.slice(1, -1)];
  if (value.length < 2 || value.at(-1) !== quote) return value;
  if (quote === "'") return inner.includes("'") ? value : inner;
  if (quote !== '"' || /["\\]/.test(inner.replace(/\\./gs, ""))) return value;
  return inner.replace(/\\([\\"$`])/g, "$1");
}

function pairOf(entry: Entry, common: string | undefined, quotes: boolean): [string, string] {
  const { number, text, more } = entry;
  const separator = common ?? firstSeparator(text) ?? "=";
  const line = text.trimStart();
  const at = line.indexOf(separator);
  if (at <= 0) {
    throw new Error(
      `line ${number} is not a key and a value: ${quoted(text)}; if the output has other lines, ` +
        'use format = "lines"',
    );
  }
  const value = (line.slice(at + separator.length).trim() + more).trim();
  return [line.slice(0, at).trimEnd(), quotes && separator === "=" ? unquoted(value) : value];
}

/** One record as an object, or several as a list. Keys are as printed, and values are text. */
export const parseKeyValue: Parser = (whole, options) => {
  const { records: shape, lists = [], quotes = true, separator } = options.keyvalue ?? {};
  const text = options.truncated ? wholeLines(whole) : whole;
  const entries = entriesOf(text, options);
  const common = separator ?? commonSeparator(entries);
  const records: Fields[] = [];
  let firstKey: string | undefined;
  for (const entry of entries) {
    const [key, value] = pairOf(entry, common, quotes);
    const startsAgain = shape === "many" && key === firstKey && !lists.includes(key);
    if (records.length === 0 || startsAgain || entry.afterBlank && shape !== "one") {
      options.spend(sizeOf(lists));
      records.push(Object.fromEntries(lists.map((name) => [name, []])));
      firstKey = key;
    }
    const record = records.at(-1)!;
    if (lists.includes(key)) (record[key] as string[]).push(value);
    else if (!Object.hasOwn(record, key)) setOwn(record, key, value);
    else {
      throw new Error(
        `line ${entry.number} repeats the key ${quoted(key)}; in [output.keyvalue], name it in ` +
          'lists, or set records = "many" if it starts a new record',
      );
    }
  }
  const many = shape === "many" || shape === undefined && records.length > 1;
  if (!options.truncated) {
    return many ? records : records[0] ?? Object.fromEntries(lists.map((name) => [name, []]));
  }
  // A record that lacks its last keys would look whole.
  if (!many) throw new Error("its one record was cut at max_bytes");
  options.warn(CUT_RECORD);
  return /\n[ \t\r]*\n$/.test(text.slice(-200)) ? records : records.slice(0, -1);
};
