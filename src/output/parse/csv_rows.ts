/**
 * CSV text as rows of cells. udsv is several times as fast as csv-parse, but reports no fault and
 * shifts the cells of an uneven row. So it gets only rows that are checked to be regular.
 */
import { CsvError, type Options, parse } from "csv-parse/sync";
import { initParser } from "udsv";
import { utf8 } from "../../core/encoding.ts";
import { jsonEscape } from "../../core/text.ts";
import { CUT_RECORD, type ParserOptions } from "./parser.ts";

export interface Dialect {
  readonly delimiter: string;
  readonly quotes: boolean;
}

/** Past this, checking text could use up the regular expression engine's stack. */
const LONGEST_CHECKED = 1024 * 1024;

/** Reads the regular rows that a text starts with, and says where they end. */
type QuickReader = (text: string) => [rows: string[][], end: number];

/** A regular row has `width` cells, each wholly quoted or not at all, with nothing to trim. */
function quickReader({ delimiter, quotes }: Dialect, width: number, lineEnd: string): QuickReader {
  const between = jsonEscape(delimiter);
  const edge = `[^\\s"${between}]`;
  const bare = `${edge}(?:[^\\r\\n"${between}]*${edge})?`;
  const cell = `(?:${quotes ? '"[^"]*(?:""[^"]*)*"|' : ""}${bare}|)`;
  const row = new RegExp(`${cell}(?:${between}${cell}){${width - 1}}${lineEnd}`, "y");
  // Of its columns, the library needs only their number to give rows of text.
  const cols = new Array(width);
  const schema = { col: delimiter, row: lineEnd, encl: '"', esc: '"', trim: false, skip: 0, cols };
  const library = initParser(schema);
  return (text) => {
    let end = row.lastIndex = 0;
    while (row.test(text)) end = row.lastIndex;
    return [end > 0 ? library.stringArrs<string[]>(text.slice(0, end)) : [], end];
  };
}

/** Reads any rows. `rest` is the last of them, if it opens a quote that the text does not close. */
export function readCarefully(
  text: string,
  { delimiter, quotes }: Dialect,
  rowsBefore: number,
): [rows: string[][], rest: string] {
  const options: Options = {
    delimiter,
    quote: quotes && '"',
    record_delimiter: text.includes("\r") ? ["\r\n", "\n", "\r"] : "\n",
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    trim: true,
  };
  try {
    return [parse(text, options), ""];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const whole = error.records as number;
    if (error.code !== "CSV_QUOTE_NOT_CLOSED") {
      throw new Error(`row ${rowsBefore + whole + 1} has text after a closing quote`);
    }
    if (whole === 0) return [[], text];
    let end = 0;
    const rows = parse(text, {
      ...options,
      to: whole,
      on_record: (row, { bytes }) => (end = bytes, row),
    });
    return [rows, new TextDecoder("utf-8", { ignoreBOM: true }).decode(utf8(text).subarray(end))];
  }
}

/** The rows of the chunks, a batch at a time. A quoted cell may run on from chunk to chunk. */
export function* rowBatches(
  chunks: Iterable<string>,
  dialect: Dialect,
  { truncated, warn }: Pick<ParserOptions, "truncated" | "warn">,
): Generator<string[][]> {
  let quick: QuickReader | undefined;
  let [pending, count, retryAt] = ["", 0, 0];

  function* readPending(): Generator<string[][]> {
    const [regular, end] = quick && pending.length <= LONGEST_CHECKED ? quick(pending) : [[], 0];
    count += regular.length;
    yield regular;
    const [rows, rest] = end < pending.length
      ? readCarefully(pending.slice(end), dialect, count)
      : [[], ""];
    const width = rows[0]?.length ?? 0;
    if (count === 0 && width > 1 && dialect.delimiter.length === 1) {
      quick = quickReader(dialect, width, pending.endsWith("\r\n") ? "\r\n" : "\n");
    }
    count += rows.length;
    // Waiting until it has doubled keeps a very long cell from being read again for each chunk.
    [pending, retryAt] = [rest, 2 * rest.length];
    yield rows;
  }

  for (const chunk of chunks) if ((pending += chunk).length >= retryAt) yield* readPending();
  yield* readPending();
  if (pending === "") return;
  if (!truncated) throw new Error(`row ${count + 1} opens a quote that is never closed`);
  warn(CUT_RECORD);
}
