/** Finds secrets in a text as it stands. */
import { base64Forms } from "./base64.ts";
import { CUT_ESCAPE } from "./escapings.ts";

/** Where a secret starts in a text, and where it has ended. */
export type Span = [start: number, end: number];

/** With `cut`, the beginning of a secret at the very end of the text counts too. */
export type Finder = (text: string, cut: boolean) => Span[];

const LONGEST_CUT_ESCAPE = 24;
/** Almost any word ends in a letter that begins some Base64 form, and one letter tells little. */
const LEAST_CUT_BASE64 = 3;
const BASE64_CHARACTER = /[\w+/-]/;

function occurrences(text: string, secret: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(secret); start >= 0;) {
    const end = start + secret.length;
    spans.push([start, end]);
    const overlapping = text.lastIndexOf(secret, end - 1);
    start = overlapping > start ? overlapping : text.indexOf(secret, end);
  }
  return spans;
}

function cutOccurrences(text: string, secret: string, least: number): Span[] {
  const cutEscape = CUT_ESCAPE.exec(text.slice(-LONGEST_CUT_ESCAPE))![0];
  return [text.length, text.length - cutEscape.length].flatMap((end): Span[] => {
    let start = Math.max(0, end - secret.length);
    while (start < end && !secret.startsWith(text.slice(start, end))) start++;
    return end - start >= least ? [[start, text.length]] : [];
  });
}

export function literalSpans(text: string, secret: string, cut: boolean, leastCut = 1): Span[] {
  const whole = occurrences(text, secret);
  return cut ? whole.concat(cutOccurrences(text, secret, leastCut)) : whole;
}

export function base64Finders(bytes: string): Finder[] {
  return base64Forms(bytes).map(({ core, before, after }) => (text, cut) =>
    literalSpans(text, core, cut, LEAST_CUT_BASE64).map(([start, end]) => {
      if (before && BASE64_CHARACTER.test(text[start - 1] ?? "")) start--;
      if (after) end += /^(?:[\w+/-]={0,2})?/.exec(text.slice(end, end + 3))![0].length;
      return [start, end];
    })
  );
}
