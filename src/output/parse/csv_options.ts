import { quoted } from "../../core/text.ts";
import type { Report } from "../../core/toml/source.ts";
import type { FormatOptions } from "../format_keys.ts";

export function checkCsv({ csv = {} }: FormatOptions, report: Report): void {
  const { delimiter, header, skip_lines: skipLines = 0 } = csv;
  const fault = (key: string, rule: string, help: string): void =>
    report(["output", "csv", key], `'output.csv.${key}' ${rule}`, help);
  if (delimiter !== undefined && !/^[^"\r\n]$/u.test(delimiter)) {
    const help = 'write a tab as "\\t", in double quotes';
    fault("delimiter", "must be one character, and not a quote or a line end", help);
  }
  if (!Number.isInteger(skipLines) || skipLines < 0) {
    fault("skip_lines", "must be 0 or more", "give the number of lines above the header");
  }
  if (typeof header !== "object") return;
  const repeated = header.find((name, index) => header.indexOf(name) !== index);
  const help = "give each column a name of its own";
  if (header.length === 0 || header.includes("")) fault("header", "lacks a name", help);
  else if (repeated !== undefined) fault("header", `names ${quoted(repeated)} twice`, help);
}
