import type { FormatOptions } from "../format_keys.ts";
import type { Turn } from "../turns.ts";

/** What a parser is told besides the text. */
export interface ParserOptions extends FormatOptions {
  /** The text was cut at `max_bytes`, so its last record may be incomplete. */
  readonly truncated: boolean;
  /** Adds a sentence to the envelope's `warnings`. Repeats are dropped. */
  warn(sentence: string): void;
  /** Counts a part of the result as it is built (see `sizeOf`), and throws past the limit. */
  spend(bytes: number): void;
  readonly turn: Turn;
}

/** Turns text into a JSON value, or throws an `Error` that says what is wrong and where. */
export type Parser = (text: string, options: ParserOptions) => unknown;

/**
 * Turns text into records, one at a time, or throws as a {@link Parser} does. Every chunk but the
 * last ends at a line end, and a last line that was cut short has been dropped.
 */
export type RecordParser = (chunks: Iterable<string>, options: ParserOptions) => Iterable<unknown>;

export const CUT_RECORD = "The last record was cut short at max_bytes, and is left out.";

/** The text up to its last line end: all that can be trusted of records that were cut short. */
export function wholeLines(text: string): string {
  return text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1);
}

/** Each line, without its LF or CRLF. */
export function* linesOf(chunks: Iterable<string>): Generator<string> {
  for (const chunk of chunks) {
    const lines = chunk.split("\n");
    if (lines.at(-1) === "") lines.pop();
    for (const line of lines) yield line.endsWith("\r") ? line.slice(0, -1) : line;
  }
}
