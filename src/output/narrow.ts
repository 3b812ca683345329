/** What grep, sort | uniq -c, head, tail and wc -l would do to a stored result, in that order. */
import { isTable, own } from "../core/data.ts";
import { compilePattern, type Pattern } from "../core/pattern.ts";
import { quoted } from "../core/text.ts";
import type { Query } from "./select.ts";

export interface Narrowing {
  readonly match?: string | undefined;
  /** A named group of `match`, or else a JMESPath expression on each record. */
  readonly count_by?: string | undefined;
  readonly first?: number | undefined;
  readonly last?: number | undefined;
  readonly count?: boolean | undefined;
}

export function narrows({ match, count_by, first, last, count }: Narrowing): boolean {
  return count === true || [match, count_by, first, last].some((given) => given !== undefined);
}

function listsIn(value: unknown): unknown[][] {
  return Array.isArray(value)
    ? [value]
    : isTable(value)
    ? Object.values(value).flatMap(listsIn)
    : [];
}

/** The lines of text, or the records of the one list in a value. */
function itemsOf(value: unknown): { items: unknown[]; isText: boolean } {
  const [list, ...others] = listsIn(value);
  if (list && others.length === 0) return { items: list, isText: false };
  const text = !list && isTable(value) ? value.raw_output : value;
  if (typeof text !== "string") {
    throw new Error(
      `the result has ${list ? "several lists" : "no list or text"}; pick one with query`,
    );
  }
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return { items: lines, isText: true };
}

const textOf = (item: unknown): string => typeof item === "string" ? item : JSON.stringify(item);

function keyFor(
  name: string,
  pattern: Pattern | undefined,
  { items, isText }: { items: unknown[]; isText: boolean },
  compile: (text: string) => Query,
): Query {
  if (pattern?.groupNames.includes(name)) {
    return (item) => {
      const [span] = pattern.spans(textOf(item), name);
      return span ? textOf(item).slice(...span) : null;
    };
  }
  if (isText && name !== "@") {
    throw new Error(`count_by names ${quoted(name)}, but match has no group (?P<${name}>...)`);
  }
  const records = items.filter(isTable);
  if (records.some((record) => Object.hasOwn(record, name))) {
    return (item) => isTable(item) ? own(item, name) ?? null : null;
  }
  if (records.length > 0 && /^[\w-]+$/.test(name)) {
    const fields = Object.keys(records[0]!).slice(0, 30).join(", ");
    throw new Error(`count_by names ${quoted(name)}, which no record has; they have ${fields}`);
  }
  return compile(name);
}

function tally(items: readonly unknown[], keyOf: Query): unknown[] {
  const counts = new Map<string, { count: number; value: unknown }>();
  for (const item of items) {
    const value = keyOf(item);
    const key = JSON.stringify(value);
    if (!counts.has(key)) counts.set(key, { count: 0, value });
    counts.get(key)!.count++;
  }
  return [...counts.values()].sort((a, b) => b.count - a.count);
}

/** Lines stay text, and records stay a list. */
export function narrow(
  value: unknown,
  steps: Narrowing,
  compile: (text: string) => Query,
): unknown {
  let { items, isText } = itemsOf(value);
  const pattern = steps.match === undefined ? undefined : compilePattern(steps.match);
  if (pattern) items = items.filter((item) => pattern.occursIn(textOf(item)));
  if (steps.count_by !== undefined) {
    [items, isText] = [
      tally(items, keyFor(steps.count_by, pattern, { items, isText }, compile)),
      false,
    ];
  }
  if (steps.first !== undefined) items = items.slice(0, steps.first);
  if (steps.last !== undefined) items = items.slice(-steps.last);
  if (steps.count) return items.length;
  return isText ? items.map((line) => `${line}\n`).join("") : items;
}
