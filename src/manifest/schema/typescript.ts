/** Tools as TypeScript types, for `openToolbox<Tools>()`. */
import { isTable, type JsonSchema } from "../../core/data.ts";
import { typesOf } from "../../core/schema/keywords.ts";
import { publishedResultsSchema } from "../../output/schema/published.ts";
import type { Operation } from "../contract.ts";
import { inputSchema } from "./input.ts";

const INDENT = "  ";

function comment(text: unknown, margin: string): string {
  if (typeof text !== "string" || text.trim() === "") return "";
  return `${margin}/** ${text.replace(/\s+/g, " ").replaceAll("*/", "*\\/").trim()} */\n`;
}

function member(
  name: string,
  optional: boolean,
  type: string,
  margin: string,
  about?: unknown,
): string {
  const key = /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);
  return `${comment(about, margin)}${margin}${key}${optional ? "?" : ""}: ${type};\n`;
}

function objectType(schema: JsonSchema, margin: string): string {
  const inner = margin + INDENT;
  const required = (schema.required ?? []) as string[];
  const properties = {
    ...Object.fromEntries(required.map((name) => [name, {}])),
    ...schema.properties as object,
  };
  const members = Object.entries(properties).map(([name, each]) =>
    member(
      name,
      !required.includes(name),
      typeOf(each, inner),
      inner,
      (each as JsonSchema).description,
    )
  );
  if (members.length > 0) return `{\n${members.join("")}${margin}}`;
  return `Record<string, ${typeOf(schema.additionalProperties, margin)}>`;
}

function namedType(name: string, schema: JsonSchema, margin: string): string {
  if (name === "object") return objectType(schema, margin);
  if (name === "array") return `ReadonlyArray<${typeOf(schema.items, margin)}>`;
  return name === "integer" ? "number" : name;
}

/** Never narrower than the schema. */
function typeOf(schema: unknown, margin: string): string {
  if (!isTable(schema)) return schema === false ? "never" : "unknown";
  const union = (types: string[]): string =>
    types.includes("unknown") ? "unknown" : [...new Set(types)].join(" | ");
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (
    Array.isArray(values) && values.every((value) => value === null || typeof value !== "object")
  ) {
    return union(values.map((value) => JSON.stringify(value)));
  }
  // A schema that describes members but names no type is meant for an object or a list.
  const implied = schema.properties ? ["object"] : schema.items ? ["array"] : [];
  const names = schema.type === undefined ? implied : typesOf(schema);
  if (names.length > 0) return union(names.map((name) => namedType(name, schema, margin)));
  return Array.isArray(schema.anyOf)
    ? union(schema.anyOf.map((one) => typeOf(one, margin)))
    : "unknown";
}

function resultsSchema({ output, backend }: Operation): JsonSchema {
  const schema = publishedResultsSchema(output.schema ?? true);
  if (output.format !== "text" || output.select || backend.writesJson) {
    return { ...schema, type: "object" };
  }
  return {
    type: "object",
    properties: { raw_output: { type: "string" } },
    required: ["raw_output"],
  };
}

export function typeScriptTypes(operations: readonly Operation[]): string {
  const margin = INDENT + INDENT;
  const tools = operations.map((operation) => {
    const args = member("args", false, typeOf(inputSchema(operation.args), margin), margin);
    const results = member("results", false, typeOf(resultsSchema(operation), margin), margin);
    return member(
      operation.name,
      false,
      `{\n${args}${results}${INDENT}}`,
      INDENT,
      operation.description,
    );
  });
  const head = "// Written by `toolclad schema --format ts`. Use it as `openToolbox<Tools>()`.\n";
  return `${head}export interface Tools {\n${tools.join("")}}\n`;
}
