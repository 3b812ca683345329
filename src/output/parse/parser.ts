import type { OutputSection } from "../keys.ts";

/** What a parser is told besides the text. */
export interface ParserOptions
  extends Pick<OutputSection, "allow_bare_doctype" | "xml_arrays" | "csv"> {
  /** The text was cut at `max_bytes`, so its last record may be incomplete. */
  readonly truncated: boolean;
}

/** Turns text into a JSON value, or throws an `Error` that says what is wrong and where. */
export type Parser = (text: string, options: ParserOptions) => unknown;

/** The text up to its last line end: all that can be trusted of records that were cut short. */
export function wholeLines(text: string): string {
  return text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1);
}
