import type { KeyPath } from "./source.ts";

const KEY_PART = /[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*'/g;
const DOTTED_KEY = `(?:${KEY_PART.source})(?:[ \\t]*\\.[ \\t]*(?:${KEY_PART.source}))*`;
const HEADER = new RegExp(`^\\s*\\[\\[?\\s*(${DOTTED_KEY})\\s*\\]\\]?\\s*(?:#.*)?$`);
const ASSIGNMENT = new RegExp(`^\\s*(${DOTTED_KEY})\\s*=`);
const LONGEST_KEY_LINE = 2000;

function partsOf(key: string): string[] {
  return key.match(KEY_PART)!.map((part) => /^["']/.test(part) ? part.slice(1, -1) : part);
}

/**
 * Indexes the lines of a valid TOML document by key. The parser keeps no positions, and this runs
 * only when there is something to report. A key in an inline table gets that table's line.
 */
export function keyLocator(lines: readonly string[]): (path: KeyPath) => number | undefined {
  const found = new Map<string, number>();
  const note = (path: KeyPath, line: number): void => {
    for (let length = Math.min(path.length, 16); length > 0; length--) {
      const id = path.slice(0, length).join("\0");
      if (!found.has(id)) found.set(id, line);
    }
  };
  const counts = new Map<string, number>();
  /** Each `[[table]]` is the next item of a list. */
  const tableAt = (header: string, text: string): string[] => {
    const parts = partsOf(header);
    if (!text.trimStart().startsWith("[[")) return parts;
    const index = counts.get(header) ?? 0;
    counts.set(header, index + 1);
    return [...parts, `${index}`];
  };
  let table: string[] = [];
  let openQuotes: string | undefined;
  lines.forEach((text, index) => {
    if (openQuotes === undefined) {
      const start = text.slice(0, LONGEST_KEY_LINE);
      const header = HEADER.exec(start)?.[1];
      const key = ASSIGNMENT.exec(start)?.[1];
      if (header !== undefined) note(table = tableAt(header, start), index + 1);
      else if (key !== undefined) note([...table, ...partsOf(key)], index + 1);
      else if (text.trimStart().startsWith("#")) return;
    }
    for (const quotes of text.match(/"""|'''/g) ?? []) {
      if (openQuotes === undefined) openQuotes = quotes;
      else if (openQuotes === quotes) openQuotes = undefined;
    }
  });
  return (path) => {
    for (let length = path.length; length > 0; length--) {
      const line = found.get(path.slice(0, length).join("\0"));
      if (line !== undefined) return line;
    }
    return undefined;
  };
}
