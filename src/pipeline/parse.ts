import type { Results } from "../output/json_value.ts";
import type { OutputFormat } from "../output/keys.ts";
import { type Capture, rawOutput, runStages } from "../output/read.ts";
import type { OutputReader } from "../output/reader.ts";
import type { Redactor } from "../output/redact/redactor.ts";

export interface ParseOptions {
  /** Overrides the manifest's, for output that the backend wrote itself. */
  readonly format?: OutputFormat | undefined;
  /** From an HTTP `Content-Type`. */
  readonly charset?: string | undefined;
  readonly truncated: boolean;
  readonly redactor: Redactor;
}

/** The parts of an envelope that parsing decides. */
export interface ParsedOutput {
  readonly status: "success" | "error" | "schema_error";
  readonly results: Results;
  readonly error?: string;
}

/** About 50 ms of XML or CSV parsing, or of checking a schema. */
const SLOW_BYTES = 512 * 1024;
/** JSON parses about as fast as a worker's answer is taken in, so only a huge one gains by it. */
const SLOW_JSON_BYTES = 16 * 1024 * 1024;

function isSlow({ select, schema }: OutputReader, { bytes, format }: Capture): boolean {
  if (format === "text") return false;
  const onlyJson = (format === "json" || format === "jsonl") && !select && !schema;
  return bytes.length > (onlyJson ? SLOW_JSON_BYTES : SLOW_BYTES);
}

/** Turns a successful call's output into `results`. Bad output gives a status, never a throw. */
export async function parseOutput(
  reader: OutputReader,
  bytes: Uint8Array,
  { format = reader.format, charset, truncated, redactor }: ParseOptions,
): Promise<ParsedOutput> {
  const capture: Capture = { bytes, format, charset, truncated };
  const run = isSlow(reader, capture)
    ? (await import("./worker/parse_offload.ts")).runStagesInWorker
    : runStages;
  const reading = await run(reader, capture, redactor);
  if ("results" in reading) return { status: "success", results: reading.results };
  const { fault, message } = reading;
  return {
    status: fault === "parse_error" ? "error" : fault,
    results: { [fault]: message, raw_output: rawOutput(capture, redactor) },
    error: message,
  };
}
