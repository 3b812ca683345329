/** What each format asks of `[output]` when a manifest loads. */
import { messageOf } from "../core/errors.ts";
import { compilePattern, type Pattern } from "../core/pattern.ts";
import { quoted } from "../core/text.ts";
import type { Report } from "../core/toml/source.ts";
import type { FormatOptions } from "./format_keys.ts";

type Check = (options: FormatOptions, report: Report) => void;

function fault(report: Report, key: string, rule: string, help: string): void {
  report(["output", ...key.split(".")], `'output.${key}' ${rule}`, help);
}

function compiled(source: string, key: string, report: Report): Pattern | undefined {
  try {
    return compilePattern(source);
  } catch (error) {
    fault(report, key, `is not a valid pattern: ${messageOf(error)}`, "patterns have RE2 syntax");
    return undefined;
  }
}

function checkColumnNames(names: readonly string[], key: string, report: Report): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  const help = "give each column a name of its own";
  if (names.includes("")) fault(report, key, "lacks a name", help);
  else if (repeated) fault(report, key, `names ${quoted(repeated)} twice`, help);
}

export const checkCsv: Check = ({ csv = {} }, report) => {
  const { delimiter, header, skip_lines: skipLines = 0 } = csv;
  if (delimiter !== undefined && !/^[^"\r\n]$/u.test(delimiter)) {
    const help = 'write a tab as "\\t", in double quotes';
    fault(report, "csv.delimiter", "must be one character, and not a quote or a line end", help);
  }
  if (!Number.isInteger(skipLines) || skipLines < 0) {
    const help = "give the number of lines above the header";
    fault(report, "csv.skip_lines", "must be 0 or more", help);
  }
  if (typeof header === "object") checkColumnNames(header, "csv.header", report);
};

export const checkTable: Check = ({ table: { columns, header } = {} }, report) => {
  if (header === false && !columns) {
    fault(report, "table.header", "is false, so the columns need names", "list them in columns");
  }
  if (columns) checkColumnNames(columns.map((name) => name.trim()), "table.columns", report);
};

export const checkKeyValue: Check = ({ keyvalue }, report) => {
  if (keyvalue?.separator !== undefined && !/^[^\r\n]+$/.test(keyvalue.separator)) {
    fault(report, "keyvalue.separator", "is empty or holds a line end", 'write "=" or ":"');
  }
};

export const checkLines: Check = ({ pattern, lines }, report) => {
  const help = "name each part of a line, as in '(?P<count>\\d+) (?P<name>.*)'";
  if (pattern === undefined) {
    fault(report, "format", "is \"lines\", which needs 'output.pattern'", help);
  } else if (compiled(pattern, "pattern", report)?.groupNames.length === 0) {
    fault(report, "pattern", "has no named group", help);
  }
  if (lines?.skip !== undefined) compiled(lines.skip, "lines.skip", report);
  if (lines?.separator === "") {
    fault(report, "lines.separator", "is empty", 'write NUL as "\\u0000", in double quotes');
  }
};
