import type { JsonSchema } from "../../core/data.ts";
import { publishedResultsSchema } from "../../output/schema/published.ts";
import type { Contract, Operation } from "../contract.ts";
import { envelopeSchema } from "./envelope.ts";
import { type InputSchema, inputSchema } from "./input.ts";

/** A tool as MCP describes it. */
export interface McpSchema {
  name: string;
  description: string;
  inputSchema: InputSchema;
  /** Absent for a manifest without `[output]`. */
  outputSchema?: JsonSchema;
  /** For a session or a browser: its commands, each a tool of its own. */
  commands?: McpSchema[];
}

export function operationSchema(
  { name, description, args, contract }: Pick<
    Operation,
    "name" | "description" | "args" | "contract"
  >,
): McpSchema {
  const { output } = contract.manifest;
  const describe = output?.envelope ? envelopeSchema : publishedResultsSchema;
  return {
    name,
    description,
    inputSchema: inputSchema(args),
    ...output && { outputSchema: describe(output.schema) },
  };
}

export function contractSchema(contract: Contract): McpSchema {
  const { name, description = "" } = contract.manifest.tool;
  const schema = operationSchema({ name, description, args: contract.args, contract });
  const commands = contract.operations.filter(({ subCommand }) => subCommand !== undefined);
  return commands.length > 0 ? { ...schema, commands: commands.map(operationSchema) } : schema;
}
