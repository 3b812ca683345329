/** The keys of `[output]` that belong to one format. */
import { FLAG, INTEGER, OWN, STRING, STRINGS, type TableOf } from "../core/toml/key_spec.ts";

const CSV_KEYS = {
  delimiter: { ...STRING, help: "The character between cells." },
  header: {
    kind: "either",
    options: [FLAG, { ...STRINGS, nonEmpty: true }],
    help: "false if there is no header row, or the names of the columns.",
  },
  quotes: { ...FLAG, help: "false if cells are never quoted, so that a quote is ordinary text." },
  skip_lines: { ...INTEGER, min: 0, help: "Lines to skip before the header." },
} as const;

const TABLE_KEYS = {
  columns: { ...STRINGS, help: "The names of the columns, from left to right." },
  header: { ...FLAG, help: "false if the first line is not a header." },
  skip_lines: { ...INTEGER, min: 0, help: "The number of lines to drop from the top." },
} as const;

const KEY_VALUE_KEYS = {
  separator: { ...STRING, help: "What stands between a key and its value; by default = or :." },
  records: { ...STRING, values: ["one", "many"], help: "Whether there is one record or a list." },
  lists: { ...STRINGS, help: "Keys that may repeat in a record, and whose values are lists." },
  quotes: { ...FLAG, help: "false keeps the shell's quotes round the value of KEY=value." },
} as const;

const LINES_KEYS = {
  skip: { ...STRING, help: "A pattern for lines to leave out when pattern does not match them." },
  separator: {
    ...STRING,
    mayHoldNul: true,
    help: "What ends each record, in place of a line end.",
  },
} as const;

export const FORMAT_KEYS = {
  allow_bare_doctype: { ...FLAG, ...OWN, help: "Admits <!DOCTYPE name>, with nothing more in it." },
  xml_arrays: { ...STRINGS, ...OWN, help: "Elements that are always lists." },
  csv: { kind: "table", ...OWN, keys: CSV_KEYS, help: "What cannot be guessed about CSV." },
  table: { kind: "table", ...OWN, keys: TABLE_KEYS, help: "What cannot be guessed about a table." },
  keyvalue: { kind: "table", ...OWN, keys: KEY_VALUE_KEYS, help: "How keys and values are read." },
  pattern: { ...STRING, ...OWN, help: "For lines: an RE2 pattern whose groups name the keys." },
  lines: { kind: "table", ...OWN, keys: LINES_KEYS, help: "How lines are read." },
} as const;

/** What a manifest tells a parser. */
export type FormatOptions = TableOf<typeof FORMAT_KEYS>;
