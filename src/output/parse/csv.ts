import { CsvError, parse } from "csv-parse/sync";
import { setOwn } from "../../core/data.ts";
import { quoted } from "../../core/text.ts";
import { guessDelimiter } from "./csv_delimiter.ts";
import { type Parser, wholeLines } from "./parser.ts";

const TITLE_HELP = "if a title is above the header, set skip_lines in [output.csv]";

function withoutLines(text: string, count: number): string {
  const lineEnd = /\r\n?|\n/g;
  for (let line = 0; line < count; line++) if (!lineEnd.test(text)) return "";
  return text.slice(lineEnd.lastIndex);
}

function readRows(
  text: string,
  delimiter: string,
  quotes: boolean,
  truncated: boolean,
): string[][] {
  const options = {
    delimiter,
    quote: quotes && '"',
    record_delimiter: text.includes("\r") ? ["\r\n", "\n", "\r"] : "\n",
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    trim: true,
  };
  try {
    return parse(text, options);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const whole = error.records as number;
    if (error.code !== "CSV_QUOTE_NOT_CLOSED") {
      throw new Error(`row ${whole + 1} has text after a closing quote`);
    }
    if (!truncated) throw new Error(`row ${whole + 1} opens a quote that is never closed`);
    return whole === 0 ? [] : parse(text, { ...options, to: whole });
  }
}

/** The header's names. Only the first may be empty, as above the index of a data frame. */
function columnNames(header: readonly string[]): readonly string[] {
  const names = header.slice(0, header.findLastIndex((name) => name !== "") + 1);
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    if (name === "" && index > 0) throw new Error(`column ${index + 1} has no name; ${TITLE_HELP}`);
    if (seen.has(name)) {
      throw new Error(
        `the header names ${quoted(name)} twice; rename one, or name the columns with header ` +
          "and skip_lines in [output.csv]",
      );
    }
    seen.add(name);
  }
  return names;
}

/** Rows as objects keyed by the header, or as lists when there is none. Every cell is text. */
export const parseCsv: Parser = (whole, { csv = {}, truncated }) => {
  const { header = true, skip_lines: skipLines = 0, quotes = true } = csv;
  const body = withoutLines(truncated ? wholeLines(whole) : whole, skipLines);
  const hint = /^"?sep=([^"\r\n])"?(?:\r\n?|\n|$)/i.exec(body);
  const text = body.slice(hint?.[0].length);
  const rows = readRows(
    text,
    csv.delimiter ?? hint?.[1] ?? guessDelimiter(text),
    quotes,
    truncated,
  );
  if (header === false || rows.length === 0) return rows;

  const width = header === true ? rows[0]!.length : header.length;
  const names = header === true ? columnNames(rows.shift()!) : header;
  if (header === true && rows.length > 1 && rows.every((cells) => cells.length < names.length)) {
    throw new Error(`no row has the ${names.length} cells that the header names; ${TITLE_HELP}`);
  }
  return rows.map((cells, index) => {
    if (
      cells.length > names.length && (cells.length > width || cells.slice(names.length).join(""))
    ) {
      throw new Error(
        `row ${index + (header === true ? 2 : 1)} has ${cells.length} cells, but the header ` +
          `names ${names.length}; ${TITLE_HELP}`,
      );
    }
    const row = {};
    for (let column = 0; column < names.length; column++) {
      setOwn(row, names[column]!, cells[column] ?? "");
    }
    return row;
  });
};
