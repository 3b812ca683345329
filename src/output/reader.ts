import { isTable, type JsonSchema } from "../core/data.ts";
import { messageOf } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { Report } from "../core/toml/source.ts";
import type { OutputFormat, OutputSection } from "./keys.ts";
import { checkSchema } from "./schema/check.ts";
import { compileQuery, type Query } from "./select.ts";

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
}

/** Whether a schema asks for no more than this type, apart from the keywords in `besides`. */
function asksOnlyFor(type: string, schema: unknown, besides: string[] = []): boolean {
  const harmless = ["title", "description", ...besides];
  return isTable(schema) && Object.keys(schema)
    .every((key) => key === "type" ? schema.type === type : harmless.includes(key));
}

function acceptsAnyText(schema: JsonSchema): boolean {
  const rawOutput = (schema.properties as JsonSchema | undefined)?.raw_output ?? {};
  return asksOnlyFor("object", schema, ["properties"]) && asksOnlyFor("string", rawOutput);
}

function checkCsv(csv: NonNullable<OutputSection["csv"]>, report: Report): void {
  const { delimiter, header, skip_lines: skipLines = 0 } = csv;
  const fault = (key: string, rule: string, help: string): void =>
    report(["output", "csv", key], `'output.csv.${key}' ${rule}`, help);
  if (delimiter !== undefined && !/^[^"\r\n]$/u.test(delimiter)) {
    const help = 'write a tab as "\\t", in double quotes';
    fault("delimiter", "must be one character, and not a quote or a line end", help);
  }
  if (!Number.isInteger(skipLines) || skipLines < 0) {
    fault("skip_lines", "must be 0 or more", "give the number of lines above the header");
  }
  if (typeof header !== "object") return;
  const repeated = header.find((name, index) => header.indexOf(name) !== index);
  const help = "give each column a name of its own";
  if (header.length === 0 || header.includes("")) fault("header", "lacks a name", help);
  else if (repeated !== undefined) fault("header", `names ${quoted(repeated)} twice`, help);
}

function compileSelect(select: string, report: Report): Query | undefined {
  try {
    return compileQuery(select);
  } catch (error) {
    report(
      ["output", "select"],
      `'output.select' is not valid JMESPath: ${messageOf(error)}`,
      'a name such as "@addr" or "#text" goes in double quotes, and a number in backticks',
    );
    return undefined;
  }
}

/** Checks `[output]`, and prepares all that does not depend on a call. */
export function compileOutput(section: OutputSection | undefined, report: Report): OutputReader {
  const schema = section?.schema ?? {};
  checkSchema(schema, ["output", "schema"], report);
  if (section?.csv) checkCsv(section.csv, report);
  const parser = section?.parser?.slice("builtin:".length) as OutputFormat | undefined;
  return {
    format: parser ?? section?.format ?? "text",
    section,
    select: section?.select === undefined ? undefined : compileSelect(section.select, report),
    schema: asksOnlyFor("object", schema) ? undefined : schema,
    acceptsAnyText: acceptsAnyText(schema),
  };
}
