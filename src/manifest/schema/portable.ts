/** Schemas cut down to what the major model APIs all accept. Calls are still checked in full. */
import { type JsonSchema, mapValues } from "../../core/data.ts";
import { withNotes } from "../../core/text.ts";
import type { InputSchema } from "./input.ts";

// Flags, POSIX classes, Unicode classes and anchors of RE2, which other dialects reject or misread.
const NOT_PORTABLE = /\(\?[^:]|\[:\w+:\]|\\[pPAzQC]|\\x\{/;

const ADDRESS_FORMS = JSON.stringify([{ format: "ipv4" }, { format: "ipv6" }]);

function isPortable(pattern: string): boolean {
  try {
    return !NOT_PORTABLE.test(pattern) && Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** What is taken out of the schema is said in words, so that a model still learns it. */
function portableValue(schema: Record<string, unknown>, notes: string[]): Record<string, unknown> {
  const { format, anyOf, pattern, enum: members, items, ...kept } = schema;
  if (format === "uri") notes.push("An absolute URL.");
  // Only the schema of a json argument has alternatives of its own, and it is left as it is.
  if (anyOf && JSON.stringify(anyOf) !== ADDRESS_FORMS) return schema;
  if (anyOf) notes.push("An IPv4 or IPv6 address.");
  if (typeof pattern === "string") {
    if (isPortable(pattern)) kept.pattern = pattern;
    else notes.push(`Must match ${pattern}`);
  }
  if (Array.isArray(members)) {
    if (kept.type === "string" && !members.includes("")) kept.enum = members;
    else notes.push(`One of: ${members.map((member) => JSON.stringify(member)).join(", ")}.`);
  }
  if (items) kept.items = portableValue(items as JsonSchema, notes);
  return kept;
}

export function portableInputSchema(schema: InputSchema): InputSchema {
  const properties = mapValues(schema.properties, (property) => {
    const notes: string[] = [];
    const portable = portableValue(property, notes);
    return { ...portable, description: withNotes(String(property.description ?? ""), notes) };
  });
  return { ...schema, properties };
}
