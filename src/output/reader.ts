import { isTable, type JsonSchema } from "../core/data.ts";
import { messageOf } from "../core/errors.ts";
import { checkSchema } from "../core/schema/check.ts";
import { asTable } from "../core/schema/keywords.ts";
import { quoted } from "../core/text.ts";
import type { Report } from "../core/toml/source.ts";
import { compileConditions, type Condition, QUERY_HELP } from "./conditions.ts";
import { knownEncoding } from "./encodings.ts";
import type { FormatOptions } from "./format_keys.ts";
import { FORMATS, type OutputFormat } from "./formats.ts";
import { DEFAULT_MAX_BYTES, type OutputSection } from "./keys.ts";
import { compileQuery, type Query, selectsByRecord } from "./select.ts";
import { resultLimit } from "./size.ts";

/** `[output]`, checked and compiled. */
export interface OutputReader {
  /** The parser to use: `parser`, else `format`. */
  readonly format: OutputFormat;
  /** Plain data, from which a worker compiles its own reader. */
  readonly section: OutputSection | undefined;
  readonly select: Query | undefined;
  /** Absent when every object would pass. */
  readonly schema: JsonSchema | undefined;
  /** Whether the schema passes any `{ raw_output }`, so that plain text needs no check. */
  readonly acceptsAnyText: boolean;
  readonly conditions: readonly Condition[];
  /** The most that a parsed result may come to, as `sizeOf` counts. */
  readonly limit: number;
}

/** Whether a schema asks for no more than this type, apart from the keywords in `besides`. */
function asksOnlyFor(type: string, schema: unknown, besides: string[] = []): boolean {
  const harmless = ["title", "description", ...besides];
  return isTable(schema) && Object.keys(schema)
    .every((key) => key === "type" ? schema.type === type : harmless.includes(key));
}

function propertyOf(schema: JsonSchema, name: string): JsonSchema {
  return (schema.properties as Record<string, JsonSchema> | undefined)?.[name] ?? {};
}

function compileSelect(select: string, report: Report): Query | undefined {
  try {
    return compileQuery(select);
  } catch (error) {
    const fault = `'output.select' is not valid JMESPath: ${messageOf(error)}`;
    report(["output", "select"], fault, QUERY_HELP);
    return undefined;
  }
}

function checkEncoding(encoding: string, report: Report): void {
  if (knownEncoding(encoding)) return;
  const help = "use a name that browsers know, such as windows-1252, shift_jis or utf-16le";
  report(["output", "encoding"], `'output.encoding' names the unknown ${quoted(encoding)}`, help);
}

/** The format that each of these keys belongs to. */
const FORMAT_OF: Record<keyof FormatOptions, OutputFormat> = {
  allow_bare_doctype: "xml",
  xml_arrays: "xml",
  csv: "csv",
  table: "table",
  keyvalue: "keyvalue",
  pattern: "lines",
  lines: "lines",
};

/** Checks `[output]`, and prepares all that does not depend on a call. */
export function compileOutput(
  section: OutputSection | undefined,
  report: Report,
  warn?: Report,
): OutputReader {
  const schema = asTable(section?.schema ?? true);
  checkSchema(schema, ["output", "schema"], report);
  const parser = section?.parser?.slice("builtin:".length) as OutputFormat | undefined;
  const format = parser ?? section?.format ?? "text";
  if (section) FORMATS[format].check?.(section, report);
  for (const [key, owner] of Object.entries(FORMAT_OF)) {
    if (owner === format || !section || !(key in section)) continue;
    warn?.(
      ["output", key],
      `${key} has no effect on the format ${format}`,
      `remove it, or set format = "${owner}"`,
    );
  }
  if (section?.encoding !== undefined) checkEncoding(section.encoding, report);
  return {
    format,
    section,
    select: section?.select === undefined ? undefined : compileSelect(section.select, report),
    schema: asksOnlyFor("object", schema) ? undefined : schema,
    acceptsAnyText: asksOnlyFor("object", schema, ["properties"]) &&
      asksOnlyFor("string", propertyOf(schema, "raw_output")),
    conditions: compileConditions(section, report),
    limit: resultLimit(section?.max_bytes ?? DEFAULT_MAX_BYTES),
  };
}

/** Reads output as it is, with no `select`, schema or condition. */
export function plainReader(reader: OutputReader): OutputReader {
  return { ...reader, select: undefined, schema: undefined, conditions: [] };
}

export function hasConditionOn({ conditions }: OutputReader, on: Condition["subject"]): boolean {
  return conditions.some(({ subject }) => subject === on);
}

/** Whether no rule needs to see all the records together, so that they can pass as a stream. */
export function worksByRecord(reader: OutputReader): boolean {
  const { select, schema, section } = reader;
  if (hasConditionOn(reader, "results")) return false;
  if (select && !selectsByRecord(section!.select!)) return false;
  if (!schema) return true;
  const list = propertyOf(schema, "parsed_output");
  return asksOnlyFor("object", schema, ["properties", "required", "$defs", "$schema"]) &&
    asksOnlyFor("array", list, ["items"]) && !Array.isArray(list.items);
}
