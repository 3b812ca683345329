import { isTable, type JsonSchema } from "../../core/data.ts";
import {
  asTable,
  mapSubschemas,
  resolveReference,
  type Subschema,
  typesOf,
} from "../../core/schema/keywords.ts";

const MOST_INLINED = 1000;

// Validators disagree on these, or loosening a schema beneath them would make the whole stricter.
const LEFT_OUT = (
  "not if then else contains minContains maxContains unevaluatedItems unevaluatedProperties " +
  "prefixItems additionalItems dependentRequired dependentSchemas $ref oneOf pattern " +
  "patternProperties"
).split(" ");

/** The pattern for a JavaScript validator, unless that might refuse text which RE2 accepts. */
function portablePattern(source: string): string | undefined {
  if (/[.]|\\[SpP]|\[\^.*\\s|\[:|\[\^?\]|\(\?[^:]/.test(source.replace(/\\[\\.[]/g, "x"))) return;
  try {
    return new RegExp(source, "u") && `^(?:${source})$`;
  } catch {
    return undefined;
  }
}

function admitBigIntegers(schema: Record<string, unknown>): void {
  const types = typesOf(schema);
  if (types.includes("string")) return;
  // Another branch may admit a big integer here, and its digits are not held to rules for text.
  for (const keyword of ["pattern", "minLength", "maxLength"]) delete schema[keyword];
  if (!types.includes("integer") && !types.includes("number")) return;
  const isSmall = (bound: unknown): boolean => Math.abs(bound as number) <= Number.MAX_SAFE_INTEGER;
  if (isSmall(schema.minimum) && isSmall(schema.maximum)) return;
  schema.type = [...types, "string"];
  schema.pattern = "^-?[0-9]{16,}$";
}

/**
 * A manifest's schema for other people's validators: whatever toolclad accepts, it accepts too.
 * References are written out, so that it means the same when nested in a larger schema.
 */
export function publishedResultsSchema(given: Subschema): JsonSchema {
  const root = given === true ? { type: "object" } : asTable(given);
  let inlined = 0;

  function publish(schema: Subschema, open: readonly Subschema[]): Subschema {
    if (typeof schema === "boolean") return schema;
    const within = [...open, schema];
    const all = mapSubschemas(schema, (subschema) => publish(subschema, within));
    const kept = Object.fromEntries(Object.entries(all).filter(([key]) => !LEFT_OUT.includes(key)));
    if (all.prefixItems || Array.isArray(all.items)) delete kept.items;
    if (all.patternProperties) delete kept.additionalProperties;
    if (!Number.isInteger(all.multipleOf)) delete kept.multipleOf;
    if (all.oneOf) kept.anyOf ??= all.oneOf;
    const pattern = typeof all.pattern === "string" && portablePattern(all.pattern);
    if (pattern) kept.pattern = pattern;
    admitBigIntegers(kept);

    const target = typeof all.$ref === "string" ? resolveReference(root, all.$ref) : undefined;
    if (target === undefined || within.includes(target) || ++inlined > MOST_INLINED) return kept;
    const written = publish(target, within);
    const onlyNotes = Object.keys(kept).every((key) => key === "title" || key === "description");
    if (onlyNotes && isTable(written)) return { ...written, ...kept };
    return { ...kept, allOf: [...(kept.allOf as unknown[] ?? []), written] };
  }

  return publish(root, []) as JsonSchema;
}
