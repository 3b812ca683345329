import { mapValues } from "../../core/data.ts";
import type { ToolDefinition } from "../sdk.ts";

/** A limit on a value's length or number of items is told in a refusal, in the rare call that meets it. */
const LARGE_LIMIT = 100;

function leanProperty(property: unknown): object {
  const entries = Object.entries(property as object).filter(([key, value]) =>
    !(key === "description" && value === "") &&
    !((key === "maxLength" || key === "maxItems") && (value ?? Infinity) >= LARGE_LIMIT)
  );
  return Object.fromEntries(entries);
}

/** A definition without its output schema, and without what tells a model nothing. */
export function leanDefinition(definition: ToolDefinition): ToolDefinition {
  const { name, description, inputSchema: { properties = {}, required = [] } } = definition;
  const { destructiveHint: _d, idempotentHint: _i, ...ofReader } = definition.annotations ?? {};
  // MCP gives those two hints no meaning for a tool that only reads.
  const annotations = ofReader.readOnlyHint ? ofReader : definition.annotations;
  const inputSchema = {
    type: "object",
    properties: mapValues(properties, leanProperty),
    ...required.length > 0 && { required },
  } as ToolDefinition["inputSchema"];
  return { name, description, inputSchema, ...annotations && { annotations } };
}
