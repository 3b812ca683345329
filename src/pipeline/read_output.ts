/** What an outcome's output comes to, once the manifest's conditions have had their say. */
import type { Outcome } from "../backends/runner.ts";
import type { Table } from "../core/data.ts";
import type { Envelope } from "../core/envelope.ts";
import { messageOf } from "../core/errors.ts";
import { searchStream } from "../output/read.ts";
import { hasConditionOn, type OutputReader, plainReader } from "../output/reader.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import {
  type ParseContext,
  type ParseOptions,
  parseOutput,
  rawOutput,
  SMALL_STREAM_BYTES,
} from "./parse.ts";

export interface OutputReading extends Pick<Envelope, "status" | "results"> {
  readonly error?: string | undefined;
  readonly warnings: readonly string[];
  readonly failedByRule?: boolean;
  /** Binary output as an MCP content block. */
  readonly image?: Table<unknown>;
}

/** After any other status the program did not get to say its piece. */
const FINISHED = ["success", "error", "client_error", "server_error"];

/** The manifest knows better than a server does, but not than a backend that wrote the output. */
function charsetOf({ section }: OutputReader, outcome: Outcome): string | undefined {
  return (outcome.format ? undefined : section?.encoding) ?? outcome.charset;
}

async function search(
  reader: OutputReader,
  stream: "stdout" | "stderr",
  bytes: Uint8Array | undefined,
  { charset, truncated }: ParseOptions,
): Promise<number[]> {
  if (!bytes || !hasConditionOn(reader, stream)) return [];
  const source = { bytes, charset, truncated };
  if (bytes.length <= SMALL_STREAM_BYTES) return searchStream(reader, stream, source);
  return await (await import("./worker/read_large.ts")).searchLarge(reader, stream, source);
}

/** The results of a call that failed. */
async function unparsed(
  reader: OutputReader,
  { location }: Outcome,
  bytes: Uint8Array,
  options: ParseOptions,
): Promise<Pick<OutputReading, "results" | "warnings">> {
  const raw = await rawOutput(reader, bytes, options);
  // What a backend wrote itself keeps its shape, since it says what was blocked or left unread.
  const own = options.format && bytes.length > 0
    ? await parseOutput(plainReader(reader), bytes, options)
    : undefined;
  const results = {
    ...location !== undefined && { location: options.redactor.text(location) },
    ...own?.status === "success"
      ? { ...own.results, ...reader.schema && raw.results }
      : raw.results,
  };
  return { results, warnings: raw.warnings };
}

/** `bytes` is the outcome's output, redacted. `described` is JSON to parse in its place. */
export async function readOutput(
  reader: OutputReader,
  outcome: Outcome,
  bytes: Uint8Array,
  context: ParseContext,
  described?: Uint8Array,
): Promise<OutputReading> {
  const { format, truncated = false } = outcome;
  let { status, error }: Pick<OutputReading, "status" | "error"> = outcome;
  const options = {
    redactor: context.redactor,
    format,
    charset: charsetOf(reader, outcome),
    truncated,
  };
  const held: number[] = [];
  const messages = (key: string): string[] =>
    reader.conditions.filter((condition, index) => condition.key === key && held.includes(index))
      .map(({ message }) => message);

  if (reader.conditions.length > 0 && FINISHED.includes(status)) {
    try {
      held.push(...await search(reader, "stdout", bytes, options));
      held.push(...await search(reader, "stderr", outcome.stderr, options));
    } catch (thrown) {
      error ??= `fail_when and warn_when could not be checked: ${messageOf(thrown)}`;
      if (status === "success") status = "error";
    }
  }
  const mayPass = status === "success" && messages("fail_when").length === 0;
  if (mayPass || (FINISHED.includes(status) && hasConditionOn(reader, "results"))) {
    const parsed = described
      ? await parseOutput(reader, described, { ...context, format: "json", truncated })
      : await parseOutput(reader, bytes, mayPass ? { ...options, ...context } : options);
    held.push(...parsed.held);
    if (mayPass && messages("fail_when").length === 0) {
      return { ...parsed, warnings: [...messages("warn_when"), ...parsed.warnings] };
    }
  }
  const [failure] = messages("fail_when");
  const { results, warnings } = await unparsed(reader, outcome, bytes, options);
  return {
    status: status === "success" ? "error" : status,
    error: failure && error ? `${failure} (${error})` : failure ?? error,
    results,
    // A caution about the answer means nothing once a rule has said that there is none.
    warnings: [...failure ? [] : messages("warn_when"), ...warnings],
    failedByRule: failure !== undefined,
  };
}

/** `bytes` is the outcome's stderr, redacted. */
export async function readStderr(
  reader: OutputReader,
  outcome: Outcome,
  bytes: Uint8Array,
  redactor: Redactor,
): Promise<string> {
  if (bytes.length === 0) return "";
  const [charset, truncated] = [charsetOf(reader, outcome), outcome.stderrTruncated ?? false];
  const { results } = await rawOutput(reader, bytes, { charset, truncated, redactor });
  return results.raw_output as string;
}
