/** The argument by which a client names hosts. */
import { type JsonSchema, own } from "../../core/data.ts";
import type { RawArgs, Tool } from "../../toolbox/types.ts";
import type { ToolDefinition } from "../sdk.ts";

/** A manifest's own argument named `on` keeps that name. */
function argumentOf({ schema }: Tool): string {
  let name = "on";
  while (own(schema.inputSchema.properties, name)) name += "_hosts";
  return name;
}

/** Takes the hosts out of a call's arguments. For a tool without a grant, `on` is an unknown one. */
export function splitHosts(tool: Tool, given: RawArgs): { args: RawArgs; on?: readonly string[] } {
  if (!tool.on) return { args: given };
  const { [argumentOf(tool)]: on, ...args } = given;
  // An empty list is passed on and refused: it must not fall back to this machine.
  return on === undefined || on === null ? { args } : { args, on: on as string[] };
}

/** One host's `results` are described by the schema's first choice, and not a second time. */
const BY_HOST = {
  type: "object",
  properties: {
    hosts: {
      type: "object",
      description: "With hosts named: for each, its status, scan_id, exit_code, error and results.",
    },
  },
  required: ["hosts"],
};

export function withHosts(definition: ToolDefinition, tool: Tool): ToolDefinition {
  if (!tool.on) return definition;
  const { names, required } = tool.on;
  const { inputSchema, outputSchema } = definition;
  const name = argumentOf(tool);
  const on = {
    type: "array",
    items: { type: "string", ...names.length > 0 && { enum: [...names] } },
    minItems: 1,
    description: "The hosts, or groups of hosts, to run on. Each one's answer comes " +
      `under its name.${required ? "" : " Leave it out to run on the server's own machine."}`,
  };
  const properties = outputSchema!.properties as Record<string, JsonSchema>;
  const { anyOf } = properties.results!;
  const results = {
    ...properties.results,
    ...Array.isArray(anyOf) && { anyOf: [...anyOf, BY_HOST] },
  };
  return {
    ...definition,
    description: `${
      definition.description ?? ""
    } With '${name}', it runs on those hosts, and "this machine" means each of them.`.trim(),
    inputSchema: {
      ...inputSchema,
      properties: { ...inputSchema.properties, [name]: on },
      ...required && { required: [...inputSchema.required ?? [], name] },
    },
    outputSchema: { ...outputSchema, properties: { ...properties, results } },
  };
}
