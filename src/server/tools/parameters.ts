/** The arguments of the server's own tools. */
import { isTable, type Table } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import type { RawArgs } from "../../toolbox/types.ts";
import type { ToolDefinition } from "../sdk.ts";

export type Parameter =
  | { type: "string"; description: string; maxLength: number }
  | { type: "integer"; description: string; minimum: number }
  | { type: "boolean" | "object"; description: string };

export interface OwnTool {
  readonly description: string;
  readonly annotations?: NonNullable<ToolDefinition["annotations"]>;
  /** The first is the only one that is required. */
  readonly parameters: Table<Parameter>;
}

export const READS_ONLY = { readOnlyHint: true, openWorldHint: false };

export function text(description: string, maxLength: number): Parameter {
  return { type: "string", description, maxLength };
}

export function whole(description: string, minimum: number): Parameter {
  return { type: "integer", description, minimum };
}

export function ownDefinition(name: string, tool: OwnTool): ToolDefinition {
  const { description, annotations, parameters: properties } = tool;
  const required = Object.keys(properties).slice(0, 1);
  const inputSchema = { type: "object", properties, required } as const;
  return { name, description, ...annotations && { annotations }, inputSchema };
}

function invalid(name: string, rule: string): ToolCladError {
  return new ToolCladError("invalid_arguments", `argument ${quoted(name)} ${rule}`);
}

function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function converted(name: string, parameter: Parameter, value: unknown): unknown {
  const given = typeof value === "number" ? String(value) : value;
  if (parameter.type === "integer") {
    const isWhole = typeof given === "string" && /^\d{1,15}$/.test(given);
    if (isWhole && Number(given) >= parameter.minimum) return Number(given);
    throw invalid(name, `must be a whole number, at least ${parameter.minimum}`);
  }
  if (parameter.type === "string") {
    if (typeof given === "string" && given.length <= parameter.maxLength) return given;
    throw invalid(name, `must be text of at most ${parameter.maxLength} characters`);
  }
  const parsed = fromJson(value);
  if (parameter.type === "object" ? isTable(parsed) : typeof parsed === "boolean") return parsed;
  throw invalid(name, `must be ${parameter.type === "object" ? "an object" : "true or false"}`);
}

/** As lenient as the runtime: a value may come as text, and `null` or `""` means absent. */
export function checked({ parameters }: OwnTool, args: RawArgs): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  const names = Object.keys(parameters);
  for (const [name, value] of Object.entries(args)) {
    if (!names.includes(name)) throw invalid(name, `is unknown: use ${names.join(", ")}`);
    if ((value ?? "") !== "") values[name] = converted(name, parameters[name]!, value);
  }
  if (values[names[0]!] === undefined) throw invalid(names[0]!, "is required");
  return values;
}
