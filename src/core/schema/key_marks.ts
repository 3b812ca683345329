/**
 * The validator matches `patternProperties` by backtracking, which one long key could keep busy for
 * ever. So the keys are matched here with RE2, and each is given a prefix with one mark for each
 * pattern. The validator then has only to look at a mark.
 */
import { isTable, type JsonSchema, mapValues } from "../data.ts";
import { compilePattern } from "../pattern.ts";

/** Unicode keeps these two for a program's own use. */
const [MATCH, MISS] = ["\ufdd0", "\ufdd1"];

export function withoutMarks(text: string): string {
  return text.replace(/[\ufdd0\ufdd1]/g, "");
}

export interface KeyMarks {
  /** A copy of a JSON value with every key marked. */
  value(value: unknown): unknown;
  /** One level of a schema, for values that are marked. */
  schema(schema: Record<string, unknown>): Record<string, unknown>;
}

function patternsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const { patternProperties } = value as JsonSchema;
  const own = isTable(patternProperties) ? Object.keys(patternProperties) : [];
  return [...own, ...Object.values(value).flatMap(patternsIn)];
}

function mapKeys(table: unknown, change: (key: string) => string): Record<string, unknown> {
  return Object.fromEntries(Object.entries(table as object).map(([k, v]) => [change(k), v]));
}

/** Absent for a schema without `patternProperties`. */
export function keyMarks(root: JsonSchema): KeyMarks | undefined {
  const sources = [...new Set(patternsIn(root))];
  if (sources.length === 0) return undefined;
  const patterns = sources.map(compilePattern);
  const mark = (key: string): string =>
    patterns.map((pattern) => pattern.occursIn(key) ? MATCH : MISS).join("") + key;
  const markAll = (names: unknown): string[] => (names as string[]).map(mark);

  function value(whole: unknown): unknown {
    // Records repeat their keys.
    const marked = new Map<string, string>();
    const markOnce = (key: string): string =>
      marked.get(key) ?? marked.set(key, mark(key)).get(key)!;
    const walk = (part: unknown): unknown =>
      Array.isArray(part)
        ? part.map(walk)
        : isTable(part)
        ? mapKeys(mapValues(part, walk), markOnce)
        : part;
    return walk(whole);
  }

  const changes: Record<string, (given: unknown) => unknown> = {
    patternProperties: (table) =>
      mapKeys(table, (source) => `^.{${sources.indexOf(source)}}${MATCH}`),
    properties: (table) => mapKeys(table, mark),
    dependentSchemas: (table) => mapKeys(table, mark),
    dependentRequired: (table) => mapKeys(mapValues(table as JsonSchema, markAll), mark),
    required: markAll,
    const: value,
    enum: value,
  };
  return { value, schema: (schema) => mapValues(schema, (it, key) => changes[key]?.(it) ?? it) };
}
