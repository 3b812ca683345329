import { CONTAINER_BYTES, sizeOf, VALUE_BYTES } from "../size.ts";
import { guessDelimiter, SAMPLE_LENGTH } from "./csv_delimiter.ts";
import { rowBatches } from "./csv_rows.ts";
import { uniqueNames } from "./names.ts";
import type { ParserOptions, RecordParser } from "./parser.ts";

const TITLE_HELP = "if a title is above the header, set skip_lines in [output.csv]";

/** V8 keeps an object with more keys, or with numbers for keys, as a hash table. */
const MOST_COMPACT_KEYS = 127;
const HASHED_VALUE_BYTES = 48;

function* withoutLines(chunks: Iterable<string>, count: number): Generator<string> {
  for (const chunk of chunks) {
    const lineEnd = /\r\n?|\n/g;
    while (count > 0 && lineEnd.test(chunk)) count--;
    if (count <= 0) yield chunk.slice(lineEnd.lastIndex);
  }
}

/** The rows, once enough has been seen to know the delimiter. */
function rowsOf(chunks: Iterable<string>, options: ParserOptions): Iterable<string[][]> {
  const { delimiter, skip_lines: skipLines = 0, quotes = true } = options.csv ?? {};
  const body = withoutLines(chunks, skipLines);
  let start = "";
  for (let next; start.length <= SAMPLE_LENGTH && !(next = body.next()).done;) start += next.value;
  const hint = /^"?sep=([^"\r\n])"?(?:\r\n?|\n|$)/i.exec(start);
  start = start.slice(hint?.[0].length);
  function* again(): Generator<string> {
    // The first line goes alone, since the rows after it are quicker once their width is known.
    const firstEnd = start.indexOf("\n") + 1;
    yield* [start.slice(0, firstEnd), start.slice(firstEnd)];
    yield* body;
  }
  const dialect = { delimiter: delimiter ?? hint?.[1] ?? guessDelimiter(start), quotes };
  return rowBatches(again(), dialect, options);
}

/** The header's names. Only the first may be empty, as above the index of a data frame. */
function columnNames(header: readonly string[], { warn }: ParserOptions): string[] {
  const names = header.slice(0, header.findLastIndex((name) => name !== "") + 1);
  const unnamed = names.indexOf("", 1);
  if (unnamed > 0) throw new Error(`column ${unnamed + 1} has no name; ${TITLE_HELP}`);
  return uniqueNames(names, warn);
}

/** Makes a row's object. Copies of one template share their shape, which keeps them small. */
function rowMaker(names: readonly string[], { spend }: ParserOptions): (cells: string[]) => object {
  const template = JSON.parse(`{${names.map((name) => `${JSON.stringify(name)}:""`)}}`);
  const isHashed = names.length > MOST_COMPACT_KEYS || names.some((name) => /^\d+$/.test(name));
  const emptySize = CONTAINER_BYTES + names.join("").length +
    names.length * (isHashed ? HASHED_VALUE_BYTES : VALUE_BYTES);
  return (cells) => {
    const row = { ...template };
    let size = emptySize;
    for (let column = Math.min(names.length, cells.length) - 1; column >= 0; column--) {
      // Even `__proto__` is by now an own key, which plain assignment sets.
      size += (row[names[column]!] = cells[column]!).length;
    }
    spend(size);
    return row;
  };
}

/** Rows as objects keyed by the header, or as lists when there is none. Every cell is text. */
export const parseCsv: RecordParser = function* (chunks, options) {
  const header = options.csv?.header ?? true;
  let names = typeof header === "object" ? header : [];
  let toRow = header === true ? undefined : rowMaker(names, options);
  let [width, number, hasFullRow] = [names.length, 0, false];
  for (const batch of rowsOf(chunks, options)) {
    for (const cells of batch) {
      number++;
      if (header === false) {
        options.spend(sizeOf(cells));
        yield cells;
      } else if (!toRow) {
        [width, names] = [cells.length, columnNames(cells, options)];
        toRow = rowMaker(names, options);
      } else if (
        cells.length > names.length && (cells.length > width || cells.slice(names.length).join(""))
      ) {
        const counts = `${cells.length} cells, but the header names ${names.length}`;
        throw new Error(`row ${number} has ${counts}; ${TITLE_HELP}`);
      } else {
        hasFullRow ||= cells.length >= names.length;
        yield toRow(cells);
      }
    }
  }
  if (header === true && number > 2 && !hasFullRow) {
    throw new Error(`no row has the ${names.length} cells that the header names; ${TITLE_HELP}`);
  }
};
