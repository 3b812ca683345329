/** A JSON value as the least text that still tells its parts apart. */
import { isTable } from "../../core/data.ts";

/** Text under a heading. The first may have none. */
export interface Section {
  readonly heading?: string | undefined;
  readonly text: string;
}

type Row = Record<string, unknown>;

// deno-lint-ignore no-control-regex
const NOT_BARE = /^$|^[\s"]|\s$|[\x00-\x1f\x7f-\x9f\u2028\u2029]|^(?:null|true|false|\[\]|\{\})$/;

/** A value on one line, with no tab. Text that could be misread is written as a JSON string. */
export function cell(value: unknown): string {
  return typeof value === "string" && !NOT_BARE.test(value) ? value : JSON.stringify(value);
}

function label(key: string): string {
  return /^[\w@#$-]+$/.test(key) ? key : JSON.stringify(key);
}

/** The columns of records that are alike, which is when they fill at least half of a table. */
function columnsOf(list: readonly unknown[]): string[] | undefined {
  if (list.length === 0 || !list.every(isTable)) return undefined;
  const columns = new Set<string>();
  let cells = 0;
  for (const row of list as Row[]) {
    for (const key of Object.keys(row)) [columns.add(key), cells++];
  }
  return cells > 0 && 2 * cells >= columns.size * list.length ? [...columns] : undefined;
}

function listText(list: readonly unknown[]): string {
  const columns = columnsOf(list);
  if (!columns) return list.map(cell).join("\n");
  const line = (row: Row): string =>
    columns.map((key) => Object.hasOwn(row, key) ? cell(row[key]) : "").join("\t");
  return [columns.map(cell).join("\t"), ...(list as Row[]).map(line)].join("\n");
}

/** Whether a value is better on lines of its own than as JSON on one. */
function isBlock(value: unknown): boolean {
  if (typeof value === "string") return value.includes("\n");
  if (Array.isArray(value)) return value.length > 3 || columnsOf(value) !== undefined;
  return isTable(value) && Object.values(value).some(isBlock);
}

function blockOf(value: string | unknown[], name: string): Section {
  // A tool chooses its keys, so a heading that it names must not read as one of ours.
  if (typeof value === "string") return { heading: name && `field ${name}`, text: value };
  // The count also tells a table of one column from a list.
  const unit = columnsOf(value) ? "row" : "item";
  const count = `${value.length} ${unit}${value.length === 1 ? "" : "s"}`;
  return { heading: name ? `${name}, ${count}` : count, text: listText(value) };
}

interface Gathered {
  readonly lines: string[];
  readonly lists: Section[];
  readonly texts: Section[];
}

function gather(table: Row, prefix: string, into: Gathered): void {
  for (const [key, value] of Object.entries(table)) {
    const name = prefix + label(key);
    if (value === undefined) continue;
    if (!isBlock(value)) into.lines.push(`${name}: ${cell(value)}`);
    else if (isTable(value)) gather(value, `${name}.`, into);
    else {(Array.isArray(value) ? into.lists : into.texts).push(
        blockOf(value as unknown[] | string, name),
      );}
  }
}

/** Short values as `key: value` lines, and then each table or long text under its name. */
export function render(results: Row): Section[] {
  const [only, ...others] = Object.keys(results);
  if (others.length === 0 && (only === "raw_output" || only === "parsed_output")) {
    const value = results[only];
    if (only === "raw_output" && typeof value === "string") return value ? [{ text: value }] : [];
    if (isTable(value)) return [{ text: cell(value) }];
    return [isBlock(value) ? blockOf(value as string | unknown[], "") : { text: cell(value) }];
  }
  const all: Gathered = { lines: [], lists: [], texts: [] };
  gather(results, "", all);
  // A list's count says where it ends. Only free text needs a section of its own.
  const lines = [...all.lines, ...all.lists.map(({ heading, text }) => `${heading}:\n${text}`)];
  return lines.length > 0 ? [{ text: lines.join("\n") }, ...all.texts] : all.texts;
}
