/** Finds secrets through the escapes that may hide them. */
import { ESCAPE_START, type Escaping, ESCAPINGS, JSON_STRING } from "./escapings.ts";
import { type Finder, literalSpans, type Span } from "./find.ts";

/** What to look for, in the same units (UTF-16 or UTF-8) as the text to be searched. */
export interface Needles {
  readonly secrets: readonly string[];
  /** For what has no one spelling: Base64, and the operator's patterns. */
  readonly finders?: readonly Finder[];
  toUnits(text: string): string;
}

/** Sorts spans and joins those that overlap. */
function merged(spans: Span[]): Span[] {
  if (spans.length < 2) return spans;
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
  const uncovered = new Set<string>();
  const decoded = text.replace(how.escapes, (escape) => {
    const plain = decode(escape);
    if (plain.length === 1) uncovered.add(plain);
    return plain;
  });
  if (decoded.length === text.length && decoded === text) return [];
  const inner = (how.inner ?? []).filter(({ marks }) => [...marks].some((c) => uncovered.has(c)));
  const spans = spansUnder(inner, decoded, needles, cut);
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

function spansUnder(
  escapings: readonly Escaping[],
  text: string,
  needles: Needles,
  cut: boolean,
): Span[] {
  let spans: Span[] = [];
  const add = (found: Span[]): void => void (found.length > 0 && (spans = spans.concat(found)));
  for (const secret of needles.secrets) add(literalSpans(text, secret, cut));
  for (const find of needles.finders ?? []) add(find(text, cut));
  for (const how of escapings) add(escapedSpans(text, how, needles, cut));
  return merged(spans);
}

/** How a line of JSON begins, whether it is written whole or indented. */
const JSON_LINE = /\s*(?:\[\s*)?\{\s*"|\s*\[\s*"|[ \t]+"/y;

/**
 * In JSON, `\n` is a line end and not two more characters of a match. So there a match that takes in a
 * backslash gives way to the one that starts at the same place in the decoded text, if there is one.
 */
export function jsonAware(find: Finder, toUnits: Needles["toUnits"]): Finder {
  return (text, cut) => {
    let [lineEnd, isJson] = [-1, false];
    let decoded: Map<number, Span> | undefined;
    const spans = find(text, cut).sort((a, b) => a[0] - b[0]).filter(([start, end]) => {
      if (!text.slice(start, end).includes("\\")) return true;
      if (start > lineEnd) {
        JSON_LINE.lastIndex = text.lastIndexOf("\n", start) + 1;
        isJson = JSON_LINE.test(text);
        lineEnd = (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
      }
      if (!isJson) return true;
      const needles = { secrets: [], finders: [find], toUnits };
      decoded ??= new Map(
        escapedSpans(text, JSON_STRING, needles, cut).map((span) => [span[0], span]),
      );
      return !decoded.has(start);
    });
    return decoded ? [...spans, ...decoded.values()] : spans;
  };
}

/** Every stretch of the text that gives a secret away, in order and without overlaps. */
export function secretSpans(text: string, needles: Needles, truncated: boolean): Span[] {
  return spansUnder(ESCAPE_START.test(text) ? ESCAPINGS : [], text, needles, truncated);
}
