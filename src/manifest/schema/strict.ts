/**
 * Arguments as OpenAI's strict mode takes them: every property is required, an optional one may be
 * null, and only some keywords are known. A call treats null as absent, and is still checked in full.
 */
import { isTable, type JsonSchema, mapValues } from "../../core/data.ts";
import { withNotes } from "../../core/text.ts";
import type { InputSchema } from "./input.ts";
import { portableInputSchema } from "./portable.ts";

const KEPT = ["type", "enum", "pattern", "minimum", "maximum", "minItems", "maxItems"];
const SCALARS = ["string", "integer", "number", "boolean"];

/** Strict mode has no object with free keys and no value of any type, but a call takes JSON text. */
const JSON_TEXT = { type: "string" };

function strictValue(schema: JsonSchema, notes: string[]): Record<string, unknown> {
  const { type, items, maxLength } = schema;
  if (type !== "array" && !SCALARS.includes(type as string)) {
    notes.push(`Given as JSON text${typeof type === "string" ? ` of an ${type}` : ""}.`);
    return JSON_TEXT;
  }
  if (type === "array" && !(isTable(items) && SCALARS.includes(items.type as string))) {
    notes.push("Given as JSON text of an array.");
    return JSON_TEXT;
  }
  if (maxLength !== undefined) notes.push(`At most ${maxLength} characters.`);
  const kept = Object.entries(schema).filter(([key, value]) =>
    KEPT.includes(key) && value !== undefined
  );
  return {
    ...Object.fromEntries(kept),
    ...type === "array" && { items: strictValue(items as JsonSchema, notes) },
  };
}

export function strictInputSchema(given: InputSchema): InputSchema {
  const properties = mapValues(portableInputSchema(given).properties, (property, name) => {
    const notes: string[] = [];
    const { type, enum: members, ...rest } = strictValue(property, notes);
    const nulls = given.required.includes(name) ? [] : [null];
    if (property.default !== undefined) {
      notes.push(`null means ${JSON.stringify(property.default)}.`);
    }
    return {
      type: nulls.length > 0 ? [type, "null"] : type,
      ...Array.isArray(members) && { enum: [...members, ...nulls] },
      ...rest,
      description: withNotes(String(property.description ?? ""), notes),
    };
  });
  return {
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
