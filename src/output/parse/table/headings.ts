/** Finds a table's headings: which words of the header belong together. */
import { quoted } from "../../../core/text.ts";
import { isFlush, overlaps, type Span, type Word } from "./words.ts";

export interface Heading extends Span {
  readonly text: string;
}

type Rows = readonly (readonly Word[])[];

/** What the rows do beneath the space between two words of the header. */
interface Evidence {
  /** For each row with a word on both sides, the room between the two. */
  readonly gaps: number[];
  /** Rows in which one word lies beneath both. */
  crossed: number;
  /** Those of them in which no word follows at once, as a cell pushed aside by it would. */
  crossedAlone: number;
  /** Whether one of those words starts with the first and reaches past the second. */
  covered: boolean;
}

/** No heading is one of these alone. */
const LINKING_WORD = /^(?:at|by|of|on|to)$/;
const COLUMNS_HELP = "name the columns in [output.table], as the header spells them";

function evidenceFor(left: Word, right: Word, next: Word | undefined, rows: Rows): Evidence {
  const evidence: Evidence = { gaps: [], crossed: 0, crossedAlone: 0, covered: false };
  for (const words of rows) {
    const at = words.findIndex(({ end }) => end > right.start);
    const [before, word, after] = [words[at - 1], words[at], words[at + 1]];
    if (!word || word.start >= right.end) continue;
    if (word.start < left.end) {
      evidence.crossed++;
      evidence.covered ||= word.start === left.start && word.end >= right.end;
      const pushes = after !== undefined && after.start - word.end === 1 &&
        after.start !== next?.start;
      if (!pushes && isFlush(word, { start: left.start, end: right.end })) evidence.crossedAlone++;
    } else if (before && overlaps(before, left) && isFlush(word, right)) {
      evidence.gaps.push(word.start - before.end);
    }
  }
  return evidence;
}

/** Whether each word of the header carries on the heading before it. */
function joins(header: readonly Word[], rows: Rows): boolean[] {
  const pairs = header.slice(1).map((right, index) => {
    const left = header[index]!;
    const evidence = evidenceFor(left, right, header[index + 2], rows);
    return { left, right, close: right.start - left.end === 1, ...evidence };
  });
  // Where a single space is seen to part two columns, it is no sign that two words go together.
  const tight = pairs.some(({ close, gaps, crossed }) =>
    close ? gaps.length > crossed : gaps.includes(1) && crossed === 0
  );
  const roomy = !tight && pairs.some(({ close }) => !close);
  const wordForWord = tight && rows.every((words) => words.length === header.length);
  const repeats = (word: Word): boolean =>
    header.some((other) => other !== word && other.text === word.text);
  const decided = pairs.map(({ left, right, close, gaps, crossed, crossedAlone, covered }) => {
    if (!close) return false;
    if (LINKING_WORD.test(right.text)) return true;
    if (gaps.length === rows.length) return false;
    if (/^[A-Z]/.test(left.text) && /^[a-z]+$/.test(right.text)) return true;
    if (repeats(right) && !repeats(left) && gaps.length === 0) return true;
    if (wordForWord && !covered || gaps.some((gap) => gap > 1)) return false;
    if (crossed === 0) return gaps.length === 0 && roomy;
    if (gaps.length === 0 && (crossedAlone > 0 || roomy)) return true;
    if (crossedAlone === 0 && tight && gaps.length > 0) return false;
    if (crossedAlone > 0 && roomy) return true;
    throw new Error(
      `${quoted(`${left.text} ${right.text}`)} may be one heading or two; ${COLUMNS_HELP}`,
    );
  });
  return [false, ...decided];
}

function joined(header: readonly Word[], carriesOn: readonly boolean[]): Heading[] {
  const headings: Heading[] = [];
  for (const [index, { text, start, end }] of header.entries()) {
    const before = carriesOn[index] ? headings.pop() : undefined;
    headings.push(
      before ? { ...before, text: `${before.text} ${text}`, end } : { text, start, end },
    );
  }
  return headings;
}

/** Some versions of `ss` print `PortProcess`: two headings with no space between them. */
function unglued(word: Word, header: readonly Word[]): Word[] {
  const first = header.find(({ text }) =>
    text.includes(":") && word.text.startsWith(text) && /^[A-Z]/.test(word.text.slice(text.length))
  );
  if (!first) return [word];
  const seam = word.start + first.text.length;
  return [
    { ...word, text: first.text, end: seam },
    { ...word, text: word.text.slice(first.text.length), start: seam },
  ];
}

/** A heading in lower snake case. `Use%` and `%CPU` are `use_percent` and `cpu_percent`. */
export function keyOf(heading: string): string {
  const parts: string[] = heading.replace(/(\p{Ll}{2})(\p{Lu}\p{Ll})/gu, "$1 $2").toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...parts, ...heading.includes("%") ? ["percent"] : []].join("_");
}

/** The headings that these names spell, in whatever case and punctuation, if they do. */
function spelledBy(names: readonly string[], header: readonly Word[]): Heading[] | undefined {
  const letters = (text: string): string => keyOf(text).replace(/_|percent/g, "");
  const carriesOn: boolean[] = [];
  for (const name of names) {
    let text = "";
    do {
      const word = header[carriesOn.length];
      if (!word) return undefined;
      carriesOn.push(text !== "");
      text += ` ${word.text}`;
    } while (letters(text).length < letters(name).length);
    if (letters(text) !== letters(name)) return undefined;
  }
  return carriesOn.length === header.length ? joined(header, carriesOn) : undefined;
}

/** Whether rows have a cell left of the first heading, as `Mem:` is in the output of `free`. */
function hasUnnamedColumn(first: Span, rows: Rows): boolean {
  return rows.some(([label, next]) =>
    label && next && label.end < first.start &&
    (next.start === first.start || next.start - label.end > 1 && overlaps(next, first))
  );
}

function inferred(header: readonly Word[], rows: Rows, rule: readonly Word[]): Heading[] {
  const number = header.find(({ text }) =>
    /^(?:\d[\d:.,]*|[\da-f]*:[\da-f]*:[\da-f:]*)(?:\/\d+)?$/.test(text)
  );
  if (number) {
    throw new Error(
      `the header holds ${quoted(number.text)}, so it may be a title or a row; set skip_lines, ` +
        "header or columns in [output.table]",
    );
  }
  if (rule.length < 2) return joined(header, joins(header, rows));
  const dashes = header.map((word) => rule.findIndex((stretch) => overlaps(stretch, word)));
  return joined(header, dashes.map((at, index) => at >= 0 && at === dashes[index - 1]));
}

/**
 * The headings from left to right. `rule` is the line of dashes beneath the header, if there is
 * one, and `names` are the manifest's. A first column with no heading gets an empty one.
 */
export function findHeadings(
  words: readonly Word[],
  rows: Rows,
  rule: readonly Word[],
  names: readonly string[] | undefined,
): Heading[] {
  const header = words.flatMap((word) => unglued(word, words));
  const spelled = names && spelledBy(names, header);
  if (spelled) return spelled;
  const unnamed = hasUnnamedColumn(header[0]!, rows) ? [{ text: "", start: 0, end: 1 }] : [];
  const named = names && (spelledBy(names.slice(unnamed.length), header) ??
    (names.length === unnamed.length + header.length ? header : undefined));
  const headings = [...unnamed, ...named ?? inferred(header, rows, rule)];
  if (names && names.length !== headings.length) {
    throw new Error(
      `the header has ${headings.length} columns, not ${names.length}; ${COLUMNS_HELP}`,
    );
  }
  return headings;
}
