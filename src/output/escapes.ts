// deno-lint-ignore-file no-control-regex

// The end of the text closes one that truncation cut short.
const CONTROL_SEQUENCE = /\x1b\[[0-?]*[ -/]*(?:[@-~]|$)/;
// Titles and hyperlinks. One that is never closed must not swallow the lines after it.
const CONTROL_STRING = /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)/;
const SHORT_ESCAPE = /\x1b[ -/]*[0-~]/;

/** Matches every terminal escape sequence (ECMA-48, in its 7-bit form). */
export const TERMINAL_ESCAPES: RegExp = new RegExp(
  [CONTROL_SEQUENCE, CONTROL_STRING, SHORT_ESCAPE].map((form) => form.source).join("|"),
  "g",
);

/** Removes colours, cursor movements, titles and other terminal escape sequences. */
export function stripEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(TERMINAL_ESCAPES, "") : text;
}
