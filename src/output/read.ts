/** From captured bytes to results: decode, parse, redact, select, convert and check. */
import { messageOf } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { holding } from "./conditions.ts";
import { decodeText, type Encoded } from "./decode.ts";
import { stripEscapes } from "./escapes.ts";
import { FORMATS, type OutputFormat } from "./formats.ts";
import { asResults, type Results } from "./json_value.ts";
import { type Capture, parseCapture } from "./parse/mod.ts";
import { type OutputReader, worksByRecord } from "./reader.ts";
import type { Redactor } from "./redact/redactor.ts";
import { convertBySchema } from "./schema/convert.ts";
import { budgetOf, sizeOf, TooLarge } from "./size.ts";
import type { Turn } from "./turns.ts";

/** Why there are no results. */
export interface Fault {
  readonly kind: "parse_error" | "schema_error" | "too_large";
  readonly message: string;
}

export interface Reading {
  /** Absent after a fault or a `fail_when`, and when the records went to `emit`. */
  results?: Results;
  fault?: Fault;
  readonly warnings: string[];
  /** The places of the conditions on `results` that hold. */
  held: number[];
}

/** How the stages are to be run. */
export interface Work {
  readonly redactor: Redactor;
  readonly turn: Turn;
  /** Takes the finished records a batch at a time, where no rule needs them all at once. */
  readonly emit?: (records: unknown[]) => void;
}

const MOST_WARNINGS = 10;
const CUT_SELECT =
  "select saw only the output before the cut, so a count, total or order in results is not of the whole.";

class SchemaViolation extends Error {}

/** Selects, converts and checks. `first` is the place of a batch among all the records. */
async function shape(
  { select, schema, acceptsAnyText, limit }: OutputReader,
  format: OutputFormat,
  results: Results,
  first = 0,
): Promise<Results> {
  try {
    if (select) results = asResults(select(results));
  } catch (error) {
    throw new Error(`select failed: ${messageOf(error).slice(0, 300)}`);
  }
  if (select && sizeOf(results, limit, Infinity) > limit) throw new TooLarge(limit);
  if (!schema || (format === "text" && !select && acceptsAnyText)) return results;
  const { values } = FORMATS[format];
  if (values) results = convertBySchema(schema, results, values);
  const message = (await import("../core/schema/validate.ts")).validateJsonSchema(schema, results);
  if (message === null) return results;
  throw new SchemaViolation(message.replace(/(?<=^\/parsed_output\/)\d+/, (i) => `${first + +i}`));
}

async function fill(reading: Reading, reader: OutputReader, capture: Capture, work: Work) {
  const { redactor, turn, emit } = work;
  const { format, truncated } = capture;
  const warn = (sentence: string): void => {
    const { warnings } = reading;
    if (warnings.length < MOST_WARNINGS && !warnings.includes(sentence)) warnings.push(sentence);
  };
  if (truncated && reader.select) warn(CUT_SELECT);
  const options = { ...reader.section, truncated, warn, spend: budgetOf(reader.limit), turn };
  let parsed: unknown;
  if (format === "text") {
    const { text, warning } = decodeText(capture);
    if (warning) warn(warning);
    parsed = { raw_output: redactor.text(text, truncated) };
  } else if (FORMATS[format].document) {
    for await (const value of parseCapture(capture, options, redactor)) parsed = value;
  } else if (emit && worksByRecord(reader)) {
    const spend = budgetOf(reader.limit);
    let count = 0;
    for await (const batch of parseCapture(capture, options, redactor)) {
      const shaped = await shape(reader, format, { parsed_output: batch }, count);
      if (reader.select) spend(sizeOf(shaped, Infinity, Infinity));
      emit(shaped.parsed_output as unknown[]);
      count += (shaped.parsed_output as unknown[]).length;
    }
    return;
  } else {
    const all: unknown[] = parsed = [];
    for await (const batch of parseCapture(capture, options, redactor)) {
      all.push(...batch as unknown[]);
    }
  }
  reading.held = holding(reader.conditions, "results", asResults(parsed));
  // A failure's output seldom has the shape that `select` and the schema expect.
  if (reading.held.some((index) => reader.conditions[index]!.key === "fail_when")) return;
  reading.results = await shape(reader, format, asResults(parsed));
}

/** Runs every stage on the calling thread. Bad output gives a fault, never a throw. */
export async function runStages(
  reader: OutputReader,
  capture: Capture,
  work: Work,
): Promise<Reading> {
  const reading: Reading = { warnings: [], held: [] };
  try {
    await fill(reading, reader, capture, work);
  } catch (error) {
    const kind = error instanceof SchemaViolation
      ? "schema_error"
      : error instanceof TooLarge
      ? "too_large"
      : "parse_error";
    reading.fault = { kind, message: visible(work.redactor.text(messageOf(error))) };
  }
  return reading;
}

/** The places of the conditions on a stream that hold. Colours do not hide a match. */
export function searchStream(
  { conditions }: OutputReader,
  stream: "stdout" | "stderr",
  source: Encoded,
): number[] {
  return holding(conditions, stream, stripEscapes(decodeText(source).text));
}
