/** What `runStages`, `searchStream` and a redactor do, while this thread serves other calls. */
import { messageOf } from "../../core/errors.ts";
import type { Encoded } from "../../output/decode.ts";
import { EncodedJson, LEAST_ENCODED_BYTES, sourceOf } from "../../output/encoded.ts";
import type { Results } from "../../output/json_value.ts";
import { parseInPieces } from "../../output/parse/json_large.ts";
import type { Capture } from "../../output/parse/mod.ts";
import type { Reading } from "../../output/read.ts";
import type { OutputReader } from "../../output/reader.ts";
import type { Redactor } from "../../output/redact/redactor.ts";
import { MIB } from "../../output/size.ts";
import { takeTurns } from "../../output/turns.ts";
import { offload, type OffloadOptions } from "./offload.ts";
import type { Spool } from "./spool.ts";

/** Results of a few long strings are quick to decode up to this size. */
const MOST_DECODED_BYTES = 16 * MIB;
/** Text, with a wider copy for searching it. */
const SEARCH_WEIGHT = 8;

async function decoded(output: Spool): Promise<Results> {
  const json = new TextDecoder().decode(output.read(0, output.length));
  output.release();
  return await parseInPieces(json, { turn: takeTurns() }) as Results;
}

/** With `toDisk`, large results stay JSON. */
export async function readLarge(
  { section, select, schema, conditions }: OutputReader,
  { bytes, ...capture }: Capture,
  redactor: Redactor,
  options: OffloadOptions,
): Promise<Reading> {
  const plain = !select && !schema && conditions.length === 0;
  const job = { section, plain, capture, secrets: redactor.secrets, patterns: redactor.patterns };
  let done;
  try {
    done = await offload("read", job, sourceOf(bytes), options);
  } catch (thrown) {
    const cure = options.signal?.aborted ? "" : '; ask the tool for less, or use format = "text"';
    const message = redactor.text(`parsing did not finish: ${messageOf(thrown)}${cure}`);
    return { fault: { kind: "parse_error", message }, warnings: [], held: [] };
  }
  const { answer: { hit, wrote, ...reading }, output } = done;
  if (hit) redactor.noteHit();
  if (wrote === "nothing") {
    output.release();
    return reading;
  }
  const staysEncoded = options.toDisk &&
    output.length > (wrote === "few" ? MOST_DECODED_BYTES : LEAST_ENCODED_BYTES);
  return { ...reading, results: staysEncoded ? new EncodedJson(output) : await decoded(output) };
}

export async function searchLarge(
  { section }: OutputReader,
  stream: "stdout" | "stderr",
  { bytes, ...source }: Encoded,
): Promise<number[]> {
  const options = { bytes: SEARCH_WEIGHT * bytes.length, toDisk: false };
  return (await offload("search", { section, stream, source }, sourceOf(bytes), options)).answer;
}

export async function redactLarge(
  redactor: Redactor,
  bytes: Uint8Array,
  truncated: boolean,
  owner: string | undefined,
): Promise<Uint8Array> {
  const job = { secrets: redactor.secrets, patterns: redactor.patterns, truncated };
  const options = { bytes: SEARCH_WEIGHT * bytes.length, toDisk: false, owner };
  const done = await offload("redact", job, sourceOf(bytes), options);
  if (!done.answer.hit) return bytes;
  redactor.noteHit();
  return done.output.read(0, done.output.length);
}
