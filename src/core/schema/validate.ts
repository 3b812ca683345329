import { format, type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import type { JsonSchema } from "../data.ts";
import { messageOf } from "../errors.ts";
import { isBigInteger } from "../numbers.ts";
import { compilePattern } from "../pattern.ts";
import { quoted, visible } from "../text.ts";
import { checkSchema } from "./check.ts";
import { keyMarks, withoutMarks } from "./key_marks.ts";
import { mapSubschemas, resolveReference, type Subschema } from "./keywords.ts";
import { type Retype, retypeBySchema } from "./walk.ts";

type Check = (value: unknown) => string | null;

const PATTERN_FORMAT = "toolclad-pattern:";
const NAMES_FORMAT = "toolclad-names:";
// Errors of these keywords only say that a more exact one follows.
const WRAPPERS = new Set(
  ("$ref allOf if properties additionalProperties unevaluatedProperties dependentSchemas " +
    "patternProperties items prefixItems additionalItems unevaluatedItems").split(" "),
);

const checks = new WeakMap<JsonSchema, Check>();
let nameRules = 0;

/** The library would match a `pattern` by backtracking, so each becomes a format that uses RE2. */
function formatFor(source: string): string {
  const name = PATTERN_FORMAT + source;
  format[name] ??= compilePattern(source).matches;
  return name;
}

function describe({ keyword, error }: OutputUnit): string {
  const [first = "", ...others] = Array.from(error.matchAll(/"(.*?)"/gs), (match) => match[1]);
  if (keyword === "type") return `expected ${others.join(" or ")}, got ${first}`;
  if (keyword === "required") {
    return `missing required property ${quoted(error.slice(error.indexOf('"') + 1, -2))}`;
  }
  if (keyword === "false") return "not allowed by the schema";
  if (keyword === "format") {
    const source = error.slice(error.indexOf(PATTERN_FORMAT) + PATTERN_FORMAT.length, -2);
    return `does not match the pattern ${quoted(source)}`;
  }
  const sentence = error.replace(/^Instance /, "").replace(/\.$/, "").replace("  ", " ");
  return sentence.charAt(0).toLowerCase() + sentence.slice(1);
}

const bigIntegerAsNumber: Retype = (value, types) => {
  if (!isBigInteger(value) || types.has("string")) return value;
  if (!(types.has("integer") || types.has("number"))) return value;
  return Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE));
};

function compileCheck(root: JsonSchema): Check {
  let fault: string | undefined;
  checkSchema(root, ["schema"], (_path, message) => fault ??= message);
  if (fault !== undefined) return () => `/: ${fault}`;

  const lookup: Record<string, Schema | boolean> = Object.create(null);
  const references = new Set(["#"]);
  const marks = keyMarks(root);
  const accepts = (schema: unknown, value: unknown) =>
    validate(value, schema as Schema, "2020-12", lookup);

  function prepare(schema: Subschema): Schema | boolean {
    if (typeof schema === "boolean") return schema;
    const { pattern, ...copy } = mapSubschemas(schema, prepare);
    if (typeof pattern === "string") copy.format = formatFor(pattern);
    if (typeof copy.$ref === "string") references.add(copy.$ref);
    if (!marks) return copy;
    const { propertyNames } = copy;
    if (propertyNames !== undefined) {
      const name = NAMES_FORMAT + nameRules++;
      format[name] = (key) => accepts(propertyNames, withoutMarks(key)).valid;
      copy.propertyNames = { format: name };
    }
    return marks.schema(copy);
  }
  for (const reference of references) {
    lookup[reference] = prepare(resolveReference(root, reference)!);
  }

  const run = (value: unknown) => accepts(lookup["#"], marks ? marks.value(value) : value);
  return (value) => {
    if (run(value).valid) return null;
    // Big integers are rare, so only a value that fails pays for the copy that holds them as numbers.
    const { valid, errors } = run(retypeBySchema(root, value, bigIntegerAsNumber));
    if (valid) return null;
    const first = errors.find((error) => !WRAPPERS.has(error.keyword)) ?? errors[0]!;
    const pointer = decodeURI(first.instanceLocation.slice(1)) || "/";
    return visible(withoutMarks(`${pointer.slice(0, 300)}: ${describe(first).slice(0, 500)}`));
  };
}

/** The first violation, as `<JSON pointer>: <message>`, or `null`. What cannot be checked fails. */
export function validateJsonSchema(schema: JsonSchema | boolean, value: unknown): string | null {
  if (typeof schema === "boolean") return schema ? null : "/: not allowed by the schema";
  try {
    if (!checks.has(schema)) checks.set(schema, compileCheck(schema));
    return checks.get(schema)!(value);
  } catch (error) {
    return `/: could not be checked: ${messageOf(error)}`;
  }
}
