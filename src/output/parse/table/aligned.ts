/** Reads the rows whose cells all stand where their headings do, and learns the layout from them. */
import { gapBetween, isFlush, overlaps, type Span, type Word } from "./words.ts";

/** A row's words, by column. An empty cell has none. */
export type Cells = (readonly Word[])[];

/** A heading, and what the aligned rows show of the cells beneath it. */
export interface Column extends Span {
  /** The furthest that a cell reaches without pushing the next one aside. */
  readonly edge: number;
  /** The side on which every cell is flush, if that is one side only. */
  readonly side: "left" | "right" | undefined;
  readonly mayBeEmpty: boolean;
  /** The longest run of spaces inside a cell. */
  readonly innerGap: number;
}

export const spanOf = (cell: readonly Word[]): Span => ({
  start: cell[0]!.start,
  end: cell.at(-1)!.end,
});

const gapsIn = (words: readonly Word[]): number[] =>
  words.slice(1).map((word, index) => gapBetween(words[index]!, word));

/** How many of the words between two headings belong to the left one, if that is clear. */
function leftShare(
  left: readonly Word[],
  between: readonly Word[],
  right: readonly Word[],
  [before, heading]: readonly [Span, Span],
): number | undefined {
  if (right.length === 0) return between.length;
  if (left.length === 0) return 0;
  if (left.at(-1)!.end === before.end && left[0]!.start !== before.start) return 0;
  const { start, end } = spanOf(right);
  if (start === heading.start && end !== heading.end) return between.length;
  const gaps = gapsIn([left.at(-1)!, ...between, right[0]!]);
  const widest = gaps.reduce((a, b) => Math.max(a, b));
  if (start === heading.start && gaps.at(-1) === widest) return between.length;
  return gaps.indexOf(widest) === gaps.lastIndexOf(widest) ? gaps.indexOf(widest) : undefined;
}

/** The cells, if each is flush with its own heading and touches no other. */
export function alignedCells(words: readonly Word[], headings: readonly Span[]): Cells | undefined {
  const last = headings.length - 1;
  const cells: Word[][] = headings.map(() => []);
  const between: Word[][] = [];
  let at = 0;
  for (const word of words) {
    while (at < last && word.start >= headings[at]!.end) at++;
    if (at < last && overlaps(word, headings[at + 1]!)) return undefined;
    if (at === 0 || word.end > headings[at]!.start) cells[at]!.push(word);
    else (between[at] ??= []).push(word);
  }
  for (let right = 1; right < between.length; right++) {
    const loose = between[right];
    if (!loose) continue;
    const pair = [headings[right - 1]!, headings[right]!] as const;
    const share = leftShare(cells[right - 1]!, loose, cells[right]!, pair);
    if (share === undefined) return undefined;
    cells[right - 1] = cells[right - 1]!.concat(loose.slice(0, share));
    cells[right] = loose.slice(share).concat(cells[right]!);
  }
  // The first column may be indented, as a tree is.
  const flush = cells.every((cell, index) =>
    index === 0 || cell.length === 0 || isFlush(spanOf(cell), headings[index]!)
  );
  return flush ? cells : undefined;
}

export function learnColumns(headings: readonly Span[], rows: readonly Cells[]): Column[] {
  return headings.map(({ start, end }, index) => {
    let [edge, left, right, mayBeEmpty, innerGap] = [end, true, true, false, 0];
    for (const cells of rows) {
      const cell = cells[index]!;
      mayBeEmpty ||= cell.length === 0;
      if (cell.length === 0) continue;
      const span = spanOf(cell);
      left &&= span.start === start;
      right &&= span.end === end;
      if (cells[index + 1]?.length) edge = Math.max(edge, span.end);
      for (const gap of gapsIn(cell)) innerGap = Math.max(innerGap, gap);
    }
    const side = left === right ? undefined : left ? "left" : "right";
    return { start, end, edge, side, mayBeEmpty, innerGap };
  });
}
