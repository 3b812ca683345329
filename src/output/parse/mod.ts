/** Decoding, parsing and redacting, for every format but plain text. */
import { messageOf } from "../../core/errors.ts";
import { decodeChunks, decodeStructured, type Encoded } from "../decode.ts";
import { stripEscapes } from "../escapes.ts";
import { FORMATS, type OutputFormat } from "../formats.ts";
import type { OutputSection } from "../keys.ts";
import type { Redactor } from "../redact/redactor.ts";
import { TooLarge } from "../size.ts";
import { CUT_RECORD, type ParserOptions, wholeLines } from "./parser.ts";

/** Captured output, and what is known about it. */
export interface Capture extends Encoded {
  readonly format: OutputFormat;
}

const BATCH_RECORDS = 512;

function* withoutCutLine(chunks: Iterable<string>, { warn }: ParserOptions): Generator<string> {
  for (const chunk of chunks) {
    const whole = wholeLines(chunk);
    if (whole.length < chunk.length) warn(CUT_RECORD);
    yield whole;
  }
}

function unreadable(error: unknown, { format, truncated }: Capture): Error {
  if (error instanceof TooLarge) return error;
  const { title, document } = FORMATS[format];
  const cause = truncated && document ? "the output was cut at max_bytes, and " : "the output ";
  return new Error(`${cause}cannot be read as ${title}: ${messageOf(error).slice(0, 300)}`);
}

/** Gives the parsed output as one value, or its records in batches, the last of them short. */
export async function* parseCapture(
  capture: Capture,
  options: ParserOptions & Partial<Pick<OutputSection, "invalid_bytes">>,
  redactor: Redactor,
): AsyncGenerator<unknown> {
  const { document, records, values, isVerbatim } = FORMATS[capture.format];
  const kind = isVerbatim?.(options) ? "verbatim" : values === "xml" ? values : "other";
  // Redacted before parsing too, since a parser's error may quote a piece of the text.
  const clean = (text: string): string =>
    redactor.text(kind === "verbatim" ? text : stripEscapes(text));
  const onReplaced = options.invalid_bytes === "replace" ? options.warn : undefined;
  const [parseDocument, parseRecords] = [await document?.(), await records?.()];
  try {
    if (parseDocument) {
      const text = clean(decodeStructured(capture, kind, onReplaced));
      return yield redactor.value(await parseDocument(text, options));
    }
    let chunks = decodeChunks(capture, clean, onReplaced);
    if (capture.truncated) chunks = withoutCutLine(chunks, options);
    let batch = [];
    for (const record of parseRecords!(chunks, options)) {
      if (batch.push(record) < BATCH_RECORDS) continue;
      yield redactor.value(batch);
      batch = [];
      await options.turn();
    }
    yield redactor.value(batch);
  } catch (error) {
    throw unreadable(error, capture);
  }
}
