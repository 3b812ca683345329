/** The JSON Schema that editors check manifests with, derived from the table of keys. */
import { ARG_KEYS } from "../core/args/keys.ts";
import { ARG_TYPES } from "../core/args/types.ts";
import { type JsonSchema, mapValues } from "../core/data.ts";
import type { KeySpec } from "../core/toml/key_spec.ts";
import { MANIFEST_KEYS } from "../manifest/keys.ts";

function shapeOf(spec: KeySpec): JsonSchema {
  // The built-in types are offered for completion, but a custom one is valid too.
  if (spec === ARG_KEYS.type) {
    return { anyOf: [{ type: "string", enum: Object.keys(ARG_TYPES) }, { type: "string" }] };
  }
  switch (spec.kind) {
    case "string":
      return { type: "string", enum: spec.values };
    case "integer":
      return { type: "integer", minimum: spec.min, maximum: spec.max };
    case "boolean":
    case "number":
      return { type: spec.kind };
    case "scalar":
      return { type: ["string", "number", "boolean"] };
    case "list":
      return { type: "array", items: schemaOf(spec.items), minItems: spec.nonEmpty && 1 };
    case "either":
      return { anyOf: spec.options.map(schemaOf) };
    case "json":
      return { type: "object" };
    case "map":
      return { type: "object", additionalProperties: schemaOf(spec.values) };
    case "table": {
      const required = Object.keys(spec.keys).filter((key) => spec.keys[key]!.required);
      return {
        type: "object",
        properties: mapValues(spec.keys, schemaOf),
        required: required.length > 0 ? required : undefined,
        additionalProperties: false,
      };
    }
  }
}

function schemaOf(spec: KeySpec): JsonSchema {
  const description = spec.extension ? `${spec.help} (toolclad's own key.)` : spec.help;
  const keywords = Object.entries({ description, ...shapeOf(spec), default: spec.default });
  return Object.fromEntries(keywords.filter(([, value]) => value !== undefined));
}

/** Each key's name, type and meaning. Rules that span keys are left to `toolclad validate`. */
export function manifestJsonSchema(): JsonSchema {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "ToolClad manifest",
    ...schemaOf(MANIFEST_KEYS),
  };
}
