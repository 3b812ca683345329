import { isTable, type JsonSchema, mapValues } from "../data.ts";

/** A schema, or `true` or `false` in its place. */
export type Subschema = JsonSchema | boolean;

/** `true` and `false` as the tables that mean the same. */
export function asTable(schema: Subschema): JsonSchema {
  return schema === true ? {} : schema || { not: {} };
}

const BY_KIND = {
  schema: "items additionalItems unevaluatedItems contains additionalProperties " +
    "unevaluatedProperties propertyNames not if then else",
  schemaList: "allOf anyOf oneOf prefixItems",
  schemaTable: "properties patternProperties dependentSchemas $defs definitions",
  count: "minLength maxLength minItems maxItems minContains maxContains minProperties " +
    "maxProperties",
  number: "minimum maximum exclusiveMinimum exclusiveMaximum",
  positive: "multipleOf",
  names: "required",
  namesTable: "dependentRequired",
  list: "enum",
  boolean: "uniqueItems",
  string: "title description",
  type: "type",
  pattern: "pattern",
  reference: "$ref",
  anything: "const",
  unsupported: "dependencies $dynamicRef $recursiveRef",
};

/** What a keyword's value must be. */
export type KeywordKind = keyof typeof BY_KIND;

/** The keywords that mean something here. Any other, `format` included, is only a note. */
export const KEYWORDS: ReadonlyMap<string, KeywordKind> = new Map(
  Object.entries(BY_KIND).flatMap(([kind, names]) =>
    names.split(" ").map((name) => [name, kind as KeywordKind] as const)
  ),
);

/** The known keywords of a schema, with each of its direct subschemas changed. */
export function mapSubschemas(
  schema: JsonSchema,
  change: (subschema: Subschema) => unknown,
): Record<string, unknown> {
  const each = (subschema: unknown): unknown => change(subschema as Subschema);
  const copy: Record<string, unknown> = {};
  for (const [keyword, value] of Object.entries(schema)) {
    const kind = KEYWORDS.get(keyword);
    if (kind === undefined || keyword === "$defs" || keyword === "definitions") continue;
    if (kind === "schemaTable") copy[keyword] = mapValues(value as JsonSchema, each);
    else if (!kind.startsWith("schema")) copy[keyword] = value;
    else copy[keyword] = Array.isArray(value) ? value.map(each) : each(value);
  }
  return copy;
}

/** The types that a schema's own `type` names. */
export function typesOf(schema: JsonSchema): readonly string[] {
  return schema.type === undefined ? [] : [schema.type as string | string[]].flat();
}

/** The keys that a JSON pointer in a URI fragment passes through. */
export function pointerKeys(fragment: string): string[] {
  return decodeURIComponent(fragment).split("/").slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** What a `$ref` such as `#/$defs/host` points to. Nothing outside the schema is ever fetched. */
export function resolveReference(root: JsonSchema, reference: string): Subschema | undefined {
  if (!/^#(?:\/|$)/.test(reference)) return undefined;
  let target: unknown = root;
  try {
    for (const key of pointerKeys(reference)) {
      target = Object.hasOwn(target as object, key) ? (target as JsonSchema)[key] : undefined;
    }
  } catch {
    return undefined;
  }
  return isTable(target) || typeof target === "boolean" ? target : undefined;
}

/** The subschemas under these keywords, and what `$ref` points to. */
export function branchesOf(root: JsonSchema, schema: JsonSchema, keywords: string[]): JsonSchema[] {
  const target = typeof schema.$ref === "string" && resolveReference(root, schema.$ref);
  return [target, ...keywords.flatMap((keyword) => schema[keyword])].filter(isTable);
}
