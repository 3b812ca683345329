import { parseJson } from "../../core/args/json_type.ts";
import { anchored, patternSentence } from "../../core/args/pattern_rule.ts";
import { placeInRoot } from "../../core/args/text_types.ts";
import type { ArgSpec } from "../../core/args/spec.ts";
import { ARG_TYPES, isPathType, takesEmptyText } from "../../core/args/types.ts";
import { parseItem } from "../../core/args/value.ts";
import { itemsOf, type JsonSchema } from "../../core/data.ts";
import { validateJsonSchema } from "../../core/schema/validate.ts";
import { withNotes } from "../../core/text.ts";

/** The JSON Schema of a tool's arguments. */
export type InputSchema = {
  type: "object";
  properties: Record<string, JsonSchema>;
  required: string[];
  additionalProperties: false;
};

function shownPattern(spec: ArgSpec): string | undefined {
  const isShown = !ARG_TYPES[spec.type].closed && patternSentence(spec) === undefined;
  return spec.pattern && isShown ? anchored(spec.pattern.source) : undefined;
}

/** The pattern in words, where the schema does not hold it: a number's schema cannot. */
function patternNote(spec: ArgSpec): string | undefined {
  const { closed, bare } = ARG_TYPES[spec.type];
  if (closed) return undefined;
  return patternSentence(spec) ?? [
    ...bare && spec.pattern ? [`Must match ${shownPattern(spec)}`] : [],
    ...spec.rejectPattern ? [`No part may match ${spec.rejectPattern.source}`] : [],
  ].join("; ");
}

function itemSchema(spec: ArgSpec): Record<string, unknown> {
  const { allowed, max_length } = spec.definition;
  const schema = ARG_TYPES[spec.type].schema(spec);
  const pattern = shownPattern(spec);
  if (pattern !== undefined && schema.type === "string") schema.pattern = pattern;
  if (allowed && !schema.enum) {
    schema.enum = allowed.map((value) => schema.type === "string" ? String(value) : value);
  }
  // Characters never outnumber bytes, so this refuses nothing that a call would accept.
  if (max_length !== undefined && spec.type !== "json") schema.maxLength = max_length;
  return schema;
}

/** A default in the type that the schema gives, though the manifest may have written `"80"`. */
function typedDefault(written: unknown, spec: ArgSpec, type: unknown): unknown {
  if (written === "") return written;
  if (spec.type === "json") return parseJson(written, spec);
  const { value } = parseItem(written, spec);
  return type === "string" ? String(value) : value;
}

/** Also admits the `""` and `null` that the argument sends as values. */
function withClearing(schema: JsonSchema, { type, definition }: ArgSpec): JsonSchema {
  const { allow_null, allow_empty, list } = definition;
  const isEmptyText = allow_empty && !list && takesEmptyText(type);
  if (!allow_null && !isEmptyText) return schema;
  if (type === "json") {
    const others = [...isEmptyText ? [""] : [], ...allow_null ? [null] : []]
      .filter((value) => validateJsonSchema(definition.schema ?? true, value) !== null);
    if (others.length === 0) return schema;
    const moved = JSON.stringify(schema).replace(/("\$ref":"#\/properties\/[^/"]+)/g, "$1/anyOf/0");
    return { anyOf: [JSON.parse(moved), { enum: others }] };
  }
  const { enum: members, pattern } = schema as { enum?: unknown[]; pattern?: string };
  const added = [...isEmptyText ? [""] : [], ...allow_null ? [null] : []];
  return {
    ...schema,
    ...allow_null && { type: [schema.type, "null"] },
    ...members && { enum: [...new Set([...members, ...added])] },
    ...pattern && isEmptyText && { pattern: `^$|${pattern}` },
  };
}

function propertySchema(spec: ArgSpec): JsonSchema {
  const { description = "", list, max_items, root, default: fallback } = spec.definition;
  const item = itemSchema(spec);
  const place = root && isPathType(spec.type) ? ` (${placeInRoot(spec.definition)})` : "";
  const text = (description + place).trim();
  const note = patternNote(spec);
  const defaults = (spec.type === "json" && fallback ? [fallback] : itemsOf(fallback)).map((
    value,
  ) => typedDefault(value, spec, item.type));
  return {
    ...withClearing(list ? { type: "array", items: item, maxItems: max_items } : item, spec),
    description: withNotes(text, note ? [note] : []),
    ...fallback !== undefined && { default: list ? defaults : defaults[0] },
  };
}

export function inputSchema(args: ReadonlyMap<string, ArgSpec>): InputSchema {
  const specs = [...args.values()];
  return {
    type: "object",
    properties: Object.fromEntries(specs.map((spec) => [spec.name, propertySchema(spec)])),
    required: specs
      .filter(({ definition }) => definition.required && definition.default === undefined)
      .map(({ name }) => name),
    additionalProperties: false,
  };
}
