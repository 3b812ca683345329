/** The parse stage, and the choice of where it runs: on this thread, or in a worker. */
import { FORMATS, type OutputFormat } from "../output/formats.ts";
import type { Results } from "../output/json_value.ts";
import type { Capture } from "../output/parse/mod.ts";
import { type Reading, runStages } from "../output/read.ts";
import { hasConditionOn, type OutputReader, plainReader, worksByRecord } from "../output/reader.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { MIB } from "../output/size.ts";
import { takeTurns } from "../output/turns.ts";

/** What parsing takes from the call. */
export interface ParseContext {
  readonly redactor: Redactor;
  readonly signal?: AbortSignal | undefined;
  readonly owner?: string | undefined;
  /** For the server: large results stay JSON, as an `EncodedJson`. */
  readonly keepEncoded?: boolean | undefined;
}

export interface ParseOptions extends ParseContext {
  /** Overrides the manifest's, for output that the backend wrote itself. */
  readonly format?: OutputFormat | undefined;
  readonly charset?: string | undefined;
  readonly truncated: boolean;
}

/** The parts of an envelope that parsing decides. */
export interface ParsedOutput {
  readonly status: "success" | "error" | "schema_error";
  readonly results: Results;
  readonly error?: string;
  readonly warnings: readonly string[];
  /** The places of the conditions on `results` that hold. */
  readonly held: readonly number[];
}

/** Output whose bytes times its weight come to no more takes some 50 ms, and is parsed here. */
const SMALL_WORK = 16 * MIB;
/** The least weight of output that is selected from, checked or searched for secrets. */
const RULES_WEIGHT = 32;
/** Records that pass as a stream take little memory besides their bytes. */
const STREAM_WEIGHT = 2;
/** Small output that grows past this, as a sparse CSV can, goes to a worker after all. */
const SMALL_RESULT = 8 * MIB;

/** An operator's patterns are far slower to search for than known secrets are. */
function redactionWeight({ active, patterns }: Redactor): number {
  return patterns.length > 0 ? 8 * RULES_WEIGHT : active ? RULES_WEIGHT : 0;
}

async function readCapture(
  reader: OutputReader,
  capture: Capture,
  { redactor, signal, owner, keepEncoded = false }: ParseContext,
): Promise<Reading> {
  const { weight, takesTurns, records } = FORMATS[capture.format];
  const isText = capture.format === "text";
  const hasRules = reader.select || hasConditionOn(reader, "results") ||
    (reader.schema && !(isText && reader.acceptsAnyText));
  const work = { redactor, turn: takeTurns() };
  const isSlow = hasRules || redactor.active;
  // The library's caller gets objects anyway, and building them here is the quickest way.
  const staysHere = !isSlow && (isText || (takesTurns && !keepEncoded));
  if (staysHere) return await runStages(reader, capture, work);
  const { length } = capture.bytes;
  if (
    length * Math.max(weight, hasRules ? RULES_WEIGHT : 0, redactionWeight(redactor)) <= SMALL_WORK
  ) {
    const reading = await runStages({ ...reader, limit: SMALL_RESULT }, capture, work);
    if (reading.fault?.kind !== "too_large") return reading;
  }
  const bytes = length *
    (records && takesTurns && worksByRecord(reader) ? STREAM_WEIGHT : Math.max(weight, 8));
  const { readLarge } = await import("./worker/read_large.ts");
  const toDisk = keepEncoded && !isText;
  return await readLarge(reader, capture, redactor, { bytes, toDisk, signal, owner });
}

/** The output as text, for an envelope that has no parsed results. */
export async function rawOutput(
  reader: OutputReader,
  bytes: Uint8Array,
  { charset, truncated, redactor }: ParseOptions,
): Promise<Pick<ParsedOutput, "results" | "warnings">> {
  const capture = { bytes, format: "text", charset, truncated } as const;
  const { results, fault, warnings } = await readCapture(plainReader(reader), capture, {
    redactor,
  });
  if (results) return { results, warnings };
  return { results: { raw_output: "" }, warnings: [`raw_output is left out: ${fault?.message}.`] };
}

/** Turns a successful call's output into `results`. Bad output gives a status, never a throw. */
export async function parseOutput(
  reader: OutputReader,
  bytes: Uint8Array,
  options: ParseOptions,
): Promise<ParsedOutput> {
  const { format = reader.format, charset, truncated } = options;
  // Only the output of a binary tool that failed gets here, and that is its error message.
  const capture = { bytes, format: format === "binary" ? "text" : format, charset, truncated };
  const { results, fault, warnings, held } = await readCapture(reader, capture, options);
  if (results) return { status: "success", results, warnings, held };
  const raw = await rawOutput(reader, bytes, options);
  if (!fault) return { status: "error", ...raw, held };
  const key = fault.kind === "schema_error" ? fault.kind : "parse_error";
  return {
    status: key === "schema_error" ? key : "error",
    results: { [key]: fault.message, ...raw.results },
    error: fault.message,
    warnings: raw.warnings,
    held,
  };
}

/** Past this, searching a stream would hold up other calls. */
export const SMALL_STREAM_BYTES = SMALL_WORK / RULES_WEIGHT;

/** A stream's bytes without the secrets. `cut`: it may end in the middle of one. */
export async function redactStream(
  redactor: Redactor,
  bytes: Uint8Array,
  cut: boolean,
  owner?: string,
): Promise<Uint8Array> {
  if (bytes.length * redactionWeight(redactor) <= SMALL_WORK) {
    return redactor.bytes(bytes, cut);
  }
  return await (await import("./worker/read_large.ts")).redactLarge(redactor, bytes, cut, owner);
}
