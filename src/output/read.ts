import { messageOf } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { decodeOutput, decodeStructured } from "./decode.ts";
import { stripEscapes } from "./escapes.ts";
import { asResults, type Results } from "./json_value.ts";
import type { OutputFormat } from "./keys.ts";
import { parseJson, parseJsonLines } from "./parse/json.ts";
import type { Parser } from "./parse/parser.ts";
import type { OutputReader } from "./reader.ts";
import type { Redactor } from "./redact/redactor.ts";
import { convertBySchema } from "./schema/convert.ts";

/** Captured output, and what is known about it. */
export interface Capture {
  readonly bytes: Uint8Array;
  readonly format: OutputFormat;
  readonly charset: string | undefined;
  readonly truncated: boolean;
}

/** Results that passed every stage, or the reason why there are none. */
export type Reading =
  | { readonly results: Results }
  | { readonly fault: "parse_error" | "schema_error"; readonly message: string };

const PARSERS: Record<Exclude<OutputFormat, "text">, [name: string, load: () => Promise<Parser>]> =
  {
    json: ["JSON", () => Promise.resolve(parseJson)],
    jsonl: ["JSON Lines", () => Promise.resolve(parseJsonLines)],
    csv: ["CSV", async () => (await import("./parse/csv.ts")).parseCsv],
    xml: ["XML", async () => (await import("./parse/xml.ts")).parseXml],
  };

/** The output as text, for `raw_output`. */
export function rawOutput({ bytes, charset, truncated }: Capture, redactor: Redactor): string {
  return redactor.text(decodeOutput(bytes, charset), truncated);
}

async function parse(reader: OutputReader, capture: Capture, redactor: Redactor): Promise<Results> {
  const { bytes, format, charset, truncated } = capture;
  if (format === "text") return { raw_output: rawOutput(capture, redactor) };
  const [name, load] = PARSERS[format];
  const parser = await load();
  try {
    const decoded = decodeStructured(bytes, { charset, xml: format === "xml", truncated });
    // Redacted before parsing too, since a parser's error may quote a piece of the text.
    const text = redactor.text(stripEscapes(decoded));
    return asResults(redactor.value(parser(text, { ...reader.section, truncated })));
  } catch (error) {
    const cutMatters = truncated && (format === "json" || format === "xml");
    const cause = cutMatters ? "the output was cut at max_bytes, and " : "the output ";
    throw new Error(`${cause}cannot be read as ${name}: ${messageOf(error).slice(0, 300)}`);
  }
}

function select({ select }: OutputReader, parsed: Results): Results {
  try {
    return select ? asResults(select(parsed)) : parsed;
  } catch (error) {
    throw new Error(`select failed: ${messageOf(error).slice(0, 300)}`);
  }
}

/** Decodes, parses, redacts, selects, converts and checks, all on the calling thread. */
export async function runStages(
  reader: OutputReader,
  capture: Capture,
  redactor: Redactor,
): Promise<Reading> {
  let results: Results;
  try {
    results = select(reader, await parse(reader, capture, redactor));
  } catch (error) {
    return { fault: "parse_error", message: visible(redactor.text(messageOf(error))) };
  }
  const { format } = capture;
  const { schema } = reader;
  if (!schema || (format === "text" && !reader.select && reader.acceptsAnyText)) return { results };
  if (format === "csv" || format === "xml") results = convertBySchema(schema, results, format);
  const { validateJsonSchema } = await import("./schema/validate.ts");
  const message = validateJsonSchema(schema, results);
  return message === null ? { results } : { fault: "schema_error", message };
}
