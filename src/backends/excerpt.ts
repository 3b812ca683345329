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
