/** The formats. Each is one row here and one file in `parse/`, which loads on first use. */
import type { Report } from "../core/toml/source.ts";
import { checkCsv, checkKeyValue, checkLines, checkTable } from "./format_checks.ts";
import type { FormatOptions } from "./format_keys.ts";
import type { Parser, RecordParser } from "./parse/parser.ts";

export interface Format {
  /** As in "the output cannot be read as …". */
  readonly title: string;
  /** Of the stored file. */
  readonly extension: string;
  /** Roughly the bytes of memory that parsing takes for each byte of output. */
  readonly weight: number;
  /** Set if every value is text, to which the schema gives a type. */
  readonly values?: "text" | "xml";
  /** Set if the parser works in short steps, so that it can share a thread with other calls. */
  readonly takesTurns?: true;
  /** Reports faults in the format's own keys, when a manifest of this format loads. */
  readonly check?: (options: FormatOptions, report: Report) => void;
  /** Whether NUL and terminal escapes are data, as they are in a list of file names. */
  readonly isVerbatim?: (options: FormatOptions) => boolean;
  /** A format has one of these two parsers; text and binary have neither. */
  readonly document?: () => Promise<Parser>;
  readonly records?: () => Promise<RecordParser>;
}

const ROWS = {
  text: { title: "text", extension: "txt", weight: 0 },
  binary: { title: "a file", extension: "bin", weight: 0 },
  json: {
    title: "JSON",
    extension: "json",
    weight: 8,
    takesTurns: true,
    document: async (): Promise<Parser> => (await import("./parse/json_large.ts")).parseDocument,
  },
  jsonl: {
    title: "JSON Lines",
    extension: "jsonl",
    weight: 8,
    takesTurns: true,
    records: async (): Promise<RecordParser> => (await import("./parse/json.ts")).parseJsonLines,
  },
  csv: {
    title: "CSV",
    extension: "csv",
    weight: 8,
    values: "text",
    takesTurns: true,
    check: checkCsv,
    records: async (): Promise<RecordParser> => (await import("./parse/csv.ts")).parseCsv,
  },
  xml: {
    title: "XML",
    extension: "xml",
    weight: 32,
    values: "xml",
    document: async (): Promise<Parser> => (await import("./parse/xml.ts")).parseXml,
  },
  table: {
    title: "a table",
    extension: "txt",
    weight: 48,
    values: "text",
    check: checkTable,
    records: async (): Promise<RecordParser> => (await import("./parse/table/mod.ts")).parseTable,
  },
  keyvalue: {
    title: "keys and values",
    extension: "txt",
    weight: 32,
    values: "text",
    check: checkKeyValue,
    document: async (): Promise<Parser> => (await import("./parse/key_value.ts")).parseKeyValue,
  },
  lines: {
    title: "lines",
    extension: "txt",
    weight: 128,
    values: "text",
    check: checkLines,
    isVerbatim: ({ lines }: FormatOptions): boolean => lines?.separator?.includes("\0") ?? false,
    document: async (): Promise<Parser> => (await import("./parse/lines.ts")).parseLines,
  },
  yaml: {
    title: "YAML",
    extension: "yaml",
    weight: 256,
    values: "text",
    document: async (): Promise<Parser> => (await import("./parse/yaml.ts")).parseYaml,
  },
} as const;

/** The built-in parsers. */
export type OutputFormat = keyof typeof ROWS;

export const FORMATS: Readonly<Record<OutputFormat, Format>> = ROWS;
export const FORMAT_NAMES: readonly OutputFormat[] = Object.keys(ROWS) as OutputFormat[];
export const PARSER_NAMES: readonly `builtin:${OutputFormat}`[] = FORMAT_NAMES
  .map((name) => `builtin:${name}` as const);
