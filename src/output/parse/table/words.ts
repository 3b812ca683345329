/** The words of a line, and where they stand on the screen. */

import { utf8 } from "../../../core/encoding.ts";

/** A stretch of screen columns. `end` is the first one past it. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  readonly text: string;
  /** Where it begins in the line's text. */
  readonly index: number;
}

/** How much room a program reckons that a word takes. */
export type Measure = (text: string) => number;

const TAB_STOP = 8;
const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;
const DOUBLE_WIDTH =
  /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/gu;

const codePoints: Measure = (text) => [...text].length;
const screenWidth: Measure = (text) =>
  codePoints(text.replace(NO_WIDTH, "").replace(DOUBLE_WIDTH, "  "));
const bytes: Measure = (text) => utf8(text).length;

const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export function wordsOf(line: string, measure: Measure = screenWidth): Word[] {
  const words: Word[] = [];
  const plain = isAscii(line);
  let column = 0;
  for (let index = 0; index < line.length;) {
    if (line[index] === " " || line[index] === "\t") {
      column += line[index++] === " " ? 1 : TAB_STOP - column % TAB_STOP;
      continue;
    }
    let after = index + 1;
    while (after < line.length && line[after] !== " " && line[after] !== "\t") after++;
    const text = line.slice(index, after);
    const start = column;
    column += plain ? text.length : Math.max(measure(text), 1);
    words.push({ text, index, start, end: column });
    index = after;
  }
  return words;
}

/** The spaces between two words. The one that pads the day of `Dec  5` does not count. */
export function gapBetween(left: Word, right: Word): number {
  const gap = right.start - left.end;
  return gap === 2 && /^[A-Z][a-z]{2} \d$/.test(`${left.text} ${right.text}`) ? 1 : gap;
}

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** Whether a cell is flush with its heading, on the left or on the right. */
export const isFlush = (cell: Span, heading: Span): boolean =>
  cell.start === heading.start || cell.end === heading.end;

/** Programs pad by screen width, by characters or by bytes: this is the one that lines up best. */
export function chooseMeasure(header: string, lines: readonly string[]): Measure {
  const telling = isAscii(header) ? lines.filter((line) => !isAscii(line)) : lines;
  const scored = [screenWidth, codePoints, bytes].map((measure) => {
    const headings = wordsOf(header, measure);
    const starts = new Set(headings.map(({ start }) => start));
    const ends = new Set(headings.map(({ end }) => end));
    const flush = telling.flatMap((line) => wordsOf(line, measure))
      .filter(({ start, end }) => starts.has(start) || ends.has(end));
    return { measure, score: flush.length };
  });
  return scored.reduce((best, next) => next.score > best.score ? next : best).measure;
}
