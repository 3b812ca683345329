const LONGEST_EXCERPT = 1000;

/**
 * The end of a program's output for an error message, after `lead`; nothing if there is none.
 * Lines are kept whole, since half a secret would escape redaction.
 */
export function lastLines(text: string, lead: string): string {
  const whole = text.trim();
  const start = whole.length > LONGEST_EXCERPT
    ? whole.indexOf("\n", whole.length - LONGEST_EXCERPT) + 1 || whole.length
    : 0;
  return start < whole.length ? lead + whole.slice(start) : "";
}

/** The warning for text that a backend has decoded itself, if any of it may have been replaced. */
export function replacedBytes(text: string): string[] {
  return text.includes("\ufffd")
    ? ["The output holds U+FFFD, which may stand for bytes that were not UTF-8."]
    : [];
}
