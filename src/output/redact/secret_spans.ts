import { CUT_ESCAPE, ESCAPE_START, type Escaping, ESCAPINGS } from "./escapings.ts";

/** Where a secret starts in a text, and where it has ended. */
export type Span = [start: number, end: number];

/** Secrets, written in the same units (UTF-16 or UTF-8) as the text to be searched. */
export interface Needles {
  readonly secrets: readonly string[];
  toUnits(text: string): string;
}

const LONGEST_CUT_ESCAPE = 24;

function occurrences(text: string, secret: string, spans: Span[]): void {
  for (let start = text.indexOf(secret); start >= 0;) {
    const end = start + secret.length;
    spans.push([start, end]);
    const overlapping = text.lastIndexOf(secret, end - 1);
    start = overlapping > start ? overlapping : text.indexOf(secret, end);
  }
}

/** The beginning of a secret at the very end of the text. */
function cutOccurrence(text: string, secret: string, spans: Span[]): void {
  const cutEscape = CUT_ESCAPE.exec(text.slice(-LONGEST_CUT_ESCAPE))![0];
  for (const end of [text.length, text.length - cutEscape.length]) {
    let start = Math.max(0, end - secret.length);
    while (start < end && !secret.startsWith(text.slice(start, end))) start++;
    if (start < end) spans.push([start, text.length]);
  }
}

function plainSpans(text: string, { secrets }: Needles, truncated: boolean): Span[] {
  const spans: Span[] = [];
  for (const secret of secrets) {
    occurrences(text, secret, spans);
    if (truncated) cutOccurrence(text, secret, spans);
  }
  return spans;
}

/** Sorts spans and joins those that overlap. */
function merged(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else joined.push(span);
  }
  return joined;
}

/** Searches the decoded text, which covers every mix of escaped and plain characters at once. */
function escapedSpans(text: string, how: Escaping, needles: Needles, cut: boolean): Span[] {
  const decode = (escape: string): string => needles.toUnits(how.decode(escape));
  const decoded = text.replace(how.escapes, decode);
  if (decoded.length === text.length && decoded === text) return [];
  const spans = merged(plainSpans(decoded, needles, cut));
  if (spans.length === 0) return spans;

  const escapes = text.matchAll(how.escapes);
  let next = escapes.next().value;
  let shift = 0;
  const original = (position: number): number => {
    while (next && next.index! - shift < position) {
      shift += next[0].length - decode(next[0]).length;
      next = escapes.next().value;
    }
    return position + shift;
  };
  return spans.map(([start, end]) => [original(start), original(end)]);
}

/** Every stretch of the text that gives a secret away, in order and without overlaps. */
export function secretSpans(text: string, needles: Needles, truncated: boolean): Span[] {
  let spans = plainSpans(text, needles, truncated);
  if (ESCAPE_START.test(text)) {
    for (const how of ESCAPINGS) {
      spans = spans.concat(escapedSpans(text, how, needles, truncated));
    }
  }
  return merged(spans);
}
