/** Reads a row in which a cell overflows and pushes others aside, or stands off its heading. */
import { type Cells, type Column, spanOf } from "./aligned.ts";
import { gapBetween, isFlush, overlaps, type Span, type Word } from "./words.ts";

/** The search gives up after this many steps for each word and column, and calls the row unclear. */
const STEPS = 40;

/** What the cells so far mean for the next. */
interface Position {
  /** The first word that is in no cell yet. */
  readonly word: number;
  /** The most that overflow may have pushed the next cell by. */
  readonly push: number;
  /** The next cell cannot start before this. */
  readonly from: number;
  /** The cell before has spaces, so one more space does not show that it has ended. */
  readonly open: boolean;
}

function mayStand(cell: Span, column: Column, { push, from }: Position): boolean {
  const within = (offset: number): boolean => offset >= 0 && offset <= push;
  if (column.side !== "right" && within(cell.start - column.start)) return true;
  if (column.side !== "left" && within(cell.end - column.end)) return true;
  if (cell.start === from && cell.end > column.start) return true;
  return overlaps(cell, column);
}

/** Every way to deal the words out to the columns, or `undefined` if there are too many to try. */
function readings(
  words: readonly Word[],
  columns: readonly Column[],
  asSeen: boolean,
): Cells[] | undefined {
  const found: Cells[] = [];
  const cells: Cells = [];
  let steps = STEPS * (words.length + columns.length);

  function fill(index: number, at: Position): void {
    const [column, next] = [columns[index], columns[index + 1]];
    if (!column) return void (at.word === words.length && found.push([...cells]));
    if (steps-- < 0) return;
    if (column.mayBeEmpty || !asSeen) {
      cells[index] = [];
      const from = Math.max(at.from, column.start) + column.end - column.start;
      fill(index + 1, { ...at, from, open: false });
    }
    const first = words[at.word];
    if (!first || first.start < at.from) return;
    // Only a number may reach back beneath the heading before its own, as SZ does in `ps -l`.
    if (first.start < (columns[index - 1]?.end ?? 0) && first.end < column.end) return;
    const follows = index > 0 && first.start === at.from;
    const widest = Math.max(column.innerGap, asSeen ? 0 : 1);
    for (let last = next ? at.word : words.length - 1; last < words.length; last++) {
      const cell = { start: first.start, end: words[last]!.end };
      const open = last > at.word;
      if (next && open) {
        if (gapBetween(words[last - 1]!, words[last]!) > widest) return;
        if (cell.end > next.start + at.push || steps-- < 0) return;
      }
      if (follows && first.end <= column.start && cell.end !== column.end) continue;
      if (follows && at.open && at.push === 0 && !isFlush(cell, column)) continue;
      const indented = next ? index === 0 && cell.start < column.end : cell.start >= column.start;
      if (!indented && !mayStand(cell, column, at)) continue;
      cells[index] = words.slice(at.word, last + 1);
      const push = open ? at.push : Math.max(at.push, cell.end - column.edge);
      fill(index + 1, { word: last + 1, push, from: cell.end + 1, open });
    }
  }

  fill(0, { word: 0, push: 0, from: 0, open: false });
  return steps < 0 ? undefined : found;
}

/** Whether each cell is flush with its heading, or as far from it as the cell before is. */
function keepsStep(cells: Cells, columns: readonly Column[], from = 0, shift?: number): boolean {
  let shifts = shift === undefined ? [0] : [shift];
  let overflow = 0;
  return cells.every((cell, index) => {
    if (index < from || cell.length === 0) return true;
    const [{ start, end }, column] = [spanOf(cell), columns[index]!];
    const offsets = [
      ...column.side === "right" ? [] : [start - column.start],
      ...column.side === "left" ? [] : [end - column.end],
    ];
    shifts = offsets.filter((offset) =>
      shifts.includes(offset) || shift === undefined && offset >= 0 && offset <= overflow
    );
    overflow = end - column.edge > Math.max(...shifts) ? end - column.edge : 0;
    return shifts.length > 0;
  });
}

/**
 * The one way to read the row, if there is just one. Readings with an empty cell or a space where
 * no aligned row has one count only if there is no other.
 */
export function displacedCells(
  words: readonly Word[],
  columns: readonly Column[],
): Cells | undefined {
  const usual = readings(words, columns, true);
  if (usual?.length === 1 && keepsStep(usual[0]!, columns)) return usual[0];
  const all = readings(words, columns, false);
  if (!usual || !all) return usual?.length === 1 ? usual[0] : undefined;
  const inStep = (list: Cells[]): Cells[] => list.filter((cells) => keepsStep(cells, columns));
  const best = [inStep(usual), inStep(all), usual, all].find((list) => list.length > 0);
  return best?.length === 1 ? best[0] : undefined;
}

/** Whether an aligned row's empty cell may instead be one that overflow has pushed along. */
export function mayBePushed(cells: Cells, columns: readonly Column[]): boolean {
  const empty = cells.findIndex((cell, index) =>
    cell.length === 0 && index > 0 &&
    (cells[index - 1]!.at(-1)?.end ?? 0) > columns[index - 1]!.edge
  );
  if (empty < 0 || empty === cells.length - 1) return false;
  const rest = cells.slice(empty).flat();
  const wanted = cells.length - empty;
  if (rest.length < wanted) return false;
  const [first, column] = [rest[0]!, columns[empty]!];
  const overflow = spanOf(cells[empty - 1]!).end - columns[empty - 1]!.edge;
  const shifts = [first.end - column.end];
  if (first.start < columns[empty + 1]!.start) shifts.push(first.start - column.start);
  const pushed = [...rest.slice(0, wanted - 1).map((word) => [word]), rest.slice(wanted - 1)];
  const instead = [...cells.slice(0, empty), ...pushed];
  return shifts.some((shift) => shift <= overflow && keepsStep(instead, columns, empty, shift));
}
