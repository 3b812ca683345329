/** Writes any text as TOML that reads back as the same text, and shows all that it holds. */
import { isTable } from "../core/data.ts";
import { visible } from "../core/text.ts";

const WIDTH = 100;
const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  "\\": "\\\\",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
};

function escapeCharacter(character: string): string {
  if (visible(character) === character) return character;
  const point = character.codePointAt(0)!;
  // TOML has no way to write half of a surrogate pair.
  if (point >= 0xd800 && point <= 0xdfff) return "\\ufffd";
  const digits = point.toString(16);
  return point > 0xffff ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`;
}

/** A string on one line: in single quotes where that saves escapes, as it does in a pattern. */
export function tomlString(text: string): string {
  if (/["\\]/.test(text) && !text.includes("'") && visible(text) === text) return `'${text}'`;
  const escaped = text.replace(/["\\]|[^ -~]/gu, (c) => SHORT_ESCAPES[c] ?? escapeCharacter(c));
  return `"${escaped}"`;
}

/** A key, or with several parts a dotted one. */
export function tomlKey(...parts: readonly string[]): string {
  return parts.map((part) => /^[\w-]+$/.test(part) ? part : tomlString(part)).join(".");
}

/** Comment lines, wrapped at spaces, with no final line end. */
export function tomlComment(text: string): string {
  const wrapped = new RegExp(`\\S.{0,${WIDTH - 3}}(?= |$)|\\S+|^ *$`, "gu");
  return text.split(/\r\n?|\n/)
    .flatMap((line) => visible(line.replaceAll("\t", " ")).match(wrapped) ?? [""])
    .map((line) => `# ${line}`.trimEnd())
    .join("\n");
}

/** A string, number, boolean, list or table, on one line. TOML has no null: that throws. */
export function tomlValue(value: unknown): string {
  if (typeof value === "string") return tomlString(value);
  if (typeof value === "boolean" || typeof value === "bigint") return `${value}`;
  if (typeof value === "number" && Number.isFinite(value)) {
    // Past 2^53 plain digits would be read as an exact integer, which this is not.
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : `${value}`;
  }
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  if (!isTable(value)) throw new TypeError(`TOML cannot hold ${String(value)}`);
  const pairs = definedEntries(value).map(([key, inner]) =>
    `${tomlKey(key)} = ${tomlValue(inner)}`
  );
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

function definedEntries(table: object): [string, unknown][] {
  return Object.entries(table).filter(([, value]) => value !== undefined);
}

/** `key = value`. A list that is too long for one line gets a line for each item. */
export function tomlPair(key: string, value: unknown): string {
  const line = `${tomlKey(key)} = ${tomlValue(value)}`;
  if (line.length <= WIDTH || !Array.isArray(value)) return line;
  return `${tomlKey(key)} = [\n${value.map((item) => `  ${tomlValue(item)},\n`).join("")}]`;
}

/** A header and its keys, with no final line end. Keys whose value is `undefined` are left out. */
export function tomlTable(path: readonly string[], keys: object): string {
  const pairs = definedEntries(keys).map(([key, value]) => tomlPair(key, value));
  return [`[${tomlKey(...path)}]`, ...pairs].join("\n");
}
