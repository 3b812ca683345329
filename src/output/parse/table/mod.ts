/** Aligned columns, as `df`, `ps` and `kubectl get` print them. */
import { setOwn } from "../../../core/data.ts";
import { counted } from "../../../core/text.ts";
import { sizeOf } from "../../size.ts";
import { uniqueNames } from "../names.ts";
import { linesOf, type ParserOptions, type RecordParser } from "../parser.ts";
import { alignedCells, type Cells, learnColumns, spanOf } from "./aligned.ts";
import { displacedCells, mayBePushed } from "./displaced.ts";
import { findHeadings, keyOf } from "./headings.ts";
import { chooseMeasure, type Word, wordsOf } from "./words.ts";

/** The layout is learned from the first rows, up to this many and this much text. */
const SAMPLE_ROWS = 2000;
const SAMPLE_LENGTH = 512 * 1024;
const MAX_HEADER_WORDS = 256;
const MAX_LINE_LENGTH = 1024 * 1024;
const RULE = /^[-+=─━ \t]{3,}$/;
const LINES_HELP = 'have the program print another format, or use format = "lines"';

interface Line {
  readonly text: string;
  readonly number: number;
  readonly afterBlank: boolean;
}

function* filledLines(chunks: Iterable<string>, skip: number): Generator<Line> {
  let [number, afterBlank] = [0, false];
  for (const text of linesOf(chunks)) {
    if (++number <= skip) continue;
    if (text.length > MAX_LINE_LENGTH) throw new Error(`line ${number} is longer than 1 MiB`);
    if (/\r(?!$)/.test(text)) {
      throw new Error(`line ${number} has a carriage return inside it; ${LINES_HELP}`);
    }
    const blank = text.trim() === "";
    if (!blank) yield { text, number, afterBlank };
    afterBlank = blank;
  }
}

function takeSample(lines: Iterator<Line>): Line[] {
  const sample: Line[] = [];
  for (let length = 0; sample.length < SAMPLE_ROWS && length < SAMPLE_LENGTH;) {
    const { done, value } = lines.next();
    if (done) break;
    sample.push(value);
    length += value.text.length;
  }
  return sample;
}

function textOf(line: Line, cell: readonly Word[]): string {
  const last = cell.at(-1);
  return last ? line.text.slice(cell[0]!.index, last.index + last.text.length) : "";
}

function keysOf(names: readonly string[], { warn }: ParserOptions): readonly string[] {
  return uniqueNames(names.map((name, index) => keyOf(name) || `column_${index + 1}`), warn);
}

function recordOf(keys: readonly string[], values: readonly string[]): Record<string, unknown> {
  const record = {};
  keys.forEach((key, index) => setOwn(record, key, values[index]));
  return record;
}

/** With no header to place them by, the cells are the words, and the last takes the rest. */
function* unheadedRows(lines: Iterable<Line>, keys: readonly string[]): Generator<unknown> {
  const last = keys.length - 1;
  for (const line of lines) {
    const words = wordsOf(line.text);
    if (words.length < keys.length) {
      throw new Error(
        `line ${line.number} has ${counted(words.length, "cell")} for ${keys.length} columns, ` +
          "and no header shows which is empty",
      );
    }
    const cells = words.slice(0, last).map(({ text }) => text);
    yield recordOf(keys, [...cells, textOf(line, words.slice(last))]);
  }
}

/** Whether single tabs part the cells, which then need not line up. */
function isTabbed(header: string, rows: readonly string[]): boolean {
  const cells = header.split("\t");
  return cells.length > 1 && cells.every((cell) => cell.trim() !== "") &&
    rows.every((row) => row.split("\t").length === cells.length);
}

function* tabbedRows(
  header: Line,
  lines: Iterable<Line>[],
  options: ParserOptions,
): Generator<unknown> {
  const cellsOf = ({ text }: Line): string[] => text.split("\t").map((cell) => cell.trim());
  const keys = keysOf(options.table?.columns ?? cellsOf(header), options);
  for (const part of lines) {
    for (const line of part) {
      if (line.text === header.text) continue;
      const cells = cellsOf(line);
      if (cells.length === keys.length) yield recordOf(keys, cells);
      else {throw new Error(
          `line ${line.number} has ${counted(cells.length, "cell")} for ${keys.length} columns`,
        );}
    }
  }
}

function* headedRows(lines: Generator<Line>, options: ParserOptions): Generator<unknown> {
  const header: Line | undefined = lines.next().value;
  const sample = takeSample(lines);
  const rule = RULE.test(sample[0]?.text ?? "") && /[^- ]|---/.test(sample[0]!.text)
    ? sample.shift()!.text
    : "";
  if (!header || sample.length === 0) return;

  const isRow = ({ text }: Line): boolean => text !== header.text && text !== rule;
  const texts = sample.filter(isRow).map(({ text }) => text);
  if (isTabbed(header.text, texts)) return yield* tabbedRows(header, [sample, lines], options);
  if (/(?:^|\s)[|│](?:\s|$)|^\+[-=]|[\u00a0┌]/.test(header.text)) {
    throw new Error(`the columns are drawn with lines or no-break spaces; ${LINES_HELP}`);
  }
  const measure = chooseMeasure(header.text, texts);
  const headerWords = wordsOf(header.text, measure);
  if (headerWords.length > MAX_HEADER_WORDS) {
    throw new Error(`the header has more than ${MAX_HEADER_WORDS} words`);
  }
  const rows = texts.map((text) => wordsOf(text, measure));
  const names = options.table?.columns;
  const headings = findHeadings(headerWords, rows, wordsOf(rule), names);
  const keys = keysOf(names ?? headings.map(({ text }) => text), options);
  const aligned = rows.map((words) => alignedCells(words, headings)).filter((row) => !!row);
  const columns = learnColumns(headings, aligned);

  function cellsOf({ text, number, afterBlank }: Line): Cells {
    const words = wordsOf(text, measure);
    const inPlace = alignedCells(words, headings);
    const resumes = afterBlank && number !== sample[0]!.number;
    if (resumes && !inPlace?.slice(1).some((cell) => cell.length > 0) && keys.length > 1) {
      throw new Error(`line ${number} follows a blank line and is not a row; ${LINES_HELP}`);
    }
    if (inPlace && !mayBePushed(inPlace, columns)) return inPlace;
    const cells = inPlace ? undefined : displacedCells(words, columns);
    if (cells) return cells;
    throw new Error(
      `it is not clear which columns the words of line ${number} are in; if a title is above ` +
        `the header, set skip_lines in [output.table]; otherwise ${LINES_HELP}`,
    );
  }

  // `df` without -P puts a long first cell on a line of its own.
  let wrapped: string[] | undefined;
  for (const part of [sample, lines]) {
    for (const line of part) {
      if (!isRow(line)) continue;
      const cells = cellsOf(line);
      const values = cells.map((cell) => textOf(line, cell));
      if (header.text.includes("\t") && values.some((value) => value.includes("\t"))) {
        throw new Error(
          `the tabs of line ${line.number} do not line up with the header's; ${LINES_HELP}`,
        );
      }
      if (wrapped && values[0] === "") values[0] = wrapped[0]!;
      else if (wrapped) yield recordOf(keys, wrapped);
      const alone = keys.length > 1 && values.slice(1).every((value) => value === "");
      wrapped = alone && spanOf(cells[0]!).end > columns[0]!.edge ? values : undefined;
      if (!wrapped) yield recordOf(keys, values);
    }
  }
  if (wrapped) yield recordOf(keys, wrapped);
}

/** Rows as objects keyed by the header in lower snake case. Every cell is text. */
export const parseTable: RecordParser = function* (chunks, options) {
  const { header = true, columns = [], skip_lines: skip = 0 } = options.table ?? {};
  const lines = filledLines(chunks, skip);
  const rows = header ? headedRows(lines, options) : unheadedRows(lines, keysOf(columns, options));
  for (const row of rows) {
    options.spend(sizeOf(row));
    yield row;
  }
};
