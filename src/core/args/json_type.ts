/** The type `json`: any JSON value, within limits and a schema. */
import { deepFreeze, isTable, type JsonSchema, mapValues } from "../data.ts";
import { utf8 } from "../encoding.ts";
import { LIMITS } from "../limits.ts";
import { Rejection } from "../rejection.ts";
import { branchesOf, mapSubschemas, type Subschema, typesOf } from "../schema/keywords.ts";
import { validateJsonSchema } from "../schema/validate.ts";
import type { ArgType } from "./arg_type.ts";
import { refuseBrokenUnicode } from "./hygiene.ts";
import { anchored } from "./pattern_rule.ts";
import type { ArgSpec, ArgValue } from "./spec.ts";

function limitsOf({ definition }: ArgSpec): { bytes: number; depth: number } {
  const { max_length = LIMITS.jsonBytes, max_depth = LIMITS.jsonDepth } = definition;
  return { bytes: max_length, depth: max_depth };
}

function isPlainTable(value: unknown): value is Record<string, unknown> {
  return isTable(value) && [null, Object.prototype].includes(Object.getPrototypeOf(value));
}

/** A copy that the caller cannot change once it has been checked. It stops early at the limits. */
function copyOf(raw: unknown, spec: ArgSpec): ArgValue {
  const { bytes, depth } = limitsOf(spec);
  const tooLarge = (): Rejection => new Rejection(`is over the limit of ${bytes} bytes`);
  let room = bytes;
  const copy = (value: unknown, level: number): ArgValue => {
    if ((room -= typeof value === "string" ? value.length + 1 : 1) < 0) throw tooLarge();
    if (typeof value === "string") refuseBrokenUnicode(value);
    if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
      throw new Rejection("holds a number past 2^53, which may have lost digits");
    }
    if (value === null || ["string", "number", "boolean"].includes(typeof value)) {
      return value as ArgValue;
    }
    if (level >= depth) throw new Rejection(`is nested deeper than the limit of ${depth}`);
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, level + 1));
    if (!isPlainTable(value)) throw new Rejection("holds something that is not JSON");
    const given = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(
      given.map(([key, inner]) => [copy(key, level), copy(inner, level + 1)]),
    );
  };
  const value = copy(raw, 0);
  if (utf8(JSON.stringify(value)).length > bytes) throw tooLarge();
  return deepFreeze(value);
}

function namesString(root: JsonSchema): boolean {
  const reached = new Set([root]);
  for (const schema of reached) {
    for (const branch of branchesOf(root, schema, ["anyOf", "oneOf", "allOf"])) reached.add(branch);
  }
  // Some APIs take "" beside an object, to clear it.
  return [...reached].some((schema) => typesOf(schema).includes("string") && !schema.enum);
}

/** Loose callers, and `--arg`, send JSON as text. Where the schema asks for text, it stays text. */
function unpacked(raw: unknown, spec: ArgSpec): unknown {
  const { schema } = spec.definition;
  if (typeof raw !== "string" || raw.length > 2 * limitsOf(spec).bytes) return raw;
  if (schema && namesString(schema)) return raw;
  const isStructure = /^\s*[[{]/.test(raw);
  if (!isStructure && validateJsonSchema(schema ?? true, raw) === null) return raw;
  try {
    return JSON.parse(raw);
  } catch {
    // "[WIP] a title" is text, where the schema admits it.
    if (/^\s*(?:\{\s*"|\[\s*["[{])/.test(raw)) {
      throw new Rejection("starts like JSON, but is not valid JSON");
    }
    return raw;
  }
}

export function parseJson(raw: unknown, spec: ArgSpec): ArgValue {
  const value = copyOf(unpacked(raw, spec), spec);
  const fault = validateJsonSchema(spec.definition.schema ?? true, value);
  if (fault !== null) throw new Rejection(`does not fit its schema at ${fault}`);
  return value;
}

/** The schema as part of a tool's: references start from there, and patterns match as a whole. */
function served(schema: Subschema, name: string): Subschema {
  if (typeof schema === "boolean") return schema;
  const inner = (each: unknown): Subschema => served(each as Subschema, name);
  const copy = { ...schema, ...mapSubschemas(schema, inner) };
  for (const key of ["$defs", "definitions"]) {
    if (isTable(copy[key])) copy[key] = mapValues(copy[key], inner);
  }
  if (typeof copy.pattern === "string") copy.pattern = anchored(copy.pattern);
  if (typeof copy.$ref === "string") copy.$ref = `#/properties/${name}${copy.$ref.slice(1)}`;
  delete copy.$id;
  delete copy.$schema;
  return copy;
}

/** Its values are not text, so `parseJson` takes the place of `parse`. */
export const json: ArgType = {
  closed: true,
  parse: (text) => text,
  accepts(spec) {
    const { bytes, depth } = limitsOf(spec);
    const fitting = spec.definition.schema ? " that fits its schema" : "";
    return `a JSON value${fitting}, of up to ${bytes} bytes and ${depth} levels`;
  },
  schema: ({ name, definition }) => ({ ...served(definition.schema ?? {}, name) as JsonSchema }),
};
