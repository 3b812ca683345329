import { isTable, type JsonSchema } from "../data.ts";
import { messageOf } from "../errors.ts";
import { compilePattern } from "../pattern.ts";
import { quoted, suggestion } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import {
  branchesOf,
  type KeywordKind,
  KEYWORDS,
  pointerKeys,
  resolveReference,
} from "./keywords.ts";

const TYPES = ["object", "array", "string", "integer", "number", "boolean", "null"];
const SAME_VALUE_KEYWORDS = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

const isString = (value: unknown): boolean => typeof value === "string";
const isNames = (value: unknown): boolean => Array.isArray(value) && value.every(isString);
const isFilledList = (value: unknown): boolean => Array.isArray(value) && value.length > 0;

const EXPECTED: Partial<Record<KeywordKind, [what: string, fits: (value: unknown) => boolean]>> = {
  schemaList: ["a list of at least one schema", isFilledList],
  schemaTable: ["a table of schemas", isTable],
  count: ["a whole number, 0 or more", (n) => Number.isInteger(n) && (n as number) >= 0],
  number: ["a number", Number.isFinite],
  positive: ["a number above 0", (n) => Number.isFinite(n) && (n as number) > 0],
  names: ["a list of property names", isNames],
  namesTable: ["a table of lists of names", (t) => isTable(t) && Object.values(t).every(isNames)],
  list: ["a list of at least one value", isFilledList],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  string: ["a string", isString],
  type: ["a type's name or a list of them", (t) => isString(t) || (isNames(t) && isFilledList(t))],
  pattern: ["a string", isString],
  reference: ["a string", isString],
};

/** Whether following references from here comes back without a step into the value. */
function loopsInPlace(root: JsonSchema, start: JsonSchema): boolean {
  const reached = new Set(branchesOf(root, start, []));
  for (const schema of reached) {
    for (const branch of branchesOf(root, schema, SAME_VALUE_KEYWORDS)) reached.add(branch);
  }
  return reached.has(start);
}

/** Reports every fault of a schema, each at its key beneath `base`. */
export function checkSchema(root: JsonSchema, base: KeyPath, report: Report): void {
  const seen = new Set<unknown>();
  const fault = (path: KeyPath, rule: string, help?: string): void =>
    report(path, `${quoted(path.join("."))} ${rule}`, help);

  function checkReference(schema: JsonSchema, reference: string, path: KeyPath): void {
    const target = resolveReference(root, reference);
    if (target === undefined) {
      const help = `point inside this schema, as in "#/$defs/name"; nothing is fetched`;
      fault(path, `names ${quoted(reference)}, which is not in this schema`, help);
    } else if (loopsInPlace(root, schema)) fault(path, "leads back to itself");
    else check(target, [...base, ...pointerKeys(reference)]);
  }

  function checkPattern(source: string, path: KeyPath): void {
    try {
      compilePattern(source);
    } catch (error) {
      fault(path, `is not a valid pattern: ${messageOf(error)}`, "patterns use RE2 syntax");
    }
  }

  function checkKeyword(schema: JsonSchema, kind: KeywordKind, path: KeyPath): void {
    const keyword = path.at(-1)!;
    const value = schema[keyword];
    const expected = EXPECTED[kind];
    if (expected && !expected[1](value)) return fault(path, `must be ${expected[0]}`);
    const isTuple = keyword === "items" && Array.isArray(value);
    if (kind === "schemaList" || kind === "schemaTable" || isTuple) {
      for (const [key, each] of Object.entries(value as object)) {
        if (keyword === "patternProperties") checkPattern(key, [...path, key]);
        check(each, [...path, key]);
      }
    } else if (kind === "schema") check(value, path);
    else if (kind === "reference") checkReference(schema, value as string, path);
    else if (kind === "type") {
      for (const name of [value as string].flat().filter((name) => !TYPES.includes(name))) {
        const help = suggestion(name, TYPES) ?? `use one of ${TYPES.join(", ")}`;
        fault(path, `names the unknown type ${quoted(name)}`, help);
      }
    } else if (kind === "pattern") {
      checkPattern(value as string, path);
    } else if (kind === "unsupported") {
      const help = "use dependentRequired, dependentSchemas or $ref instead";
      fault(path, "is not supported", help);
    }
  }

  function check(schema: unknown, path: KeyPath): void {
    if (typeof schema === "boolean" || seen.has(schema)) return;
    if (!isTable(schema)) return fault(path, `must be a schema, such as { type = "string" }`);
    seen.add(schema);
    for (const keyword of Object.keys(schema)) {
      const kind = KEYWORDS.get(keyword);
      if (kind) checkKeyword(schema, kind, [...path, keyword]);
    }
  }

  check(root, base);
}
