import { LIMITS } from "../core/limits.ts";
import {
  FLAG,
  INTEGER,
  OWN,
  POSITIVE,
  STRING,
  STRINGS,
  type TableOf,
} from "../core/toml/key_spec.ts";

const FORMATS = ["text", "json", "jsonl", "csv", "xml"] as const;

/** The cap on output where a manifest sets none: 8 MiB. */
export const DEFAULT_MAX_BYTES = 8_388_608;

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

export const OUTPUT_KEYS = {
  format: { ...STRING, values: FORMATS, default: "text", help: "What the tool prints." },
  parser: {
    ...STRING,
    values: ["builtin:text", "builtin:json", "builtin:jsonl", "builtin:csv", "builtin:xml"],
    rule: "custom output parsers are not supported by the reference runtimes",
    help: "A parser in place of format's.",
  },
  envelope: { ...FLAG, default: true, help: "false makes the output schema describe results." },
  schema: { kind: "json", default: { type: "object" }, help: "A JSON Schema for results." },
  max_bytes: {
    ...POSITIVE,
    max: LIMITS.outputBytes,
    default: DEFAULT_MAX_BYTES,
    help: "The cap on stdout and on stderr.",
  },
  allow_bare_doctype: { ...FLAG, ...OWN, help: "Admits <!DOCTYPE name>, with nothing more in it." },
  xml_arrays: { ...STRINGS, ...OWN, help: "Elements that are always lists." },
  select: { ...STRING, ...OWN, help: "A JMESPath expression that reshapes the parsed output." },
  csv: { kind: "table", ...OWN, keys: CSV_KEYS, help: "What cannot be guessed about CSV." },
} as const;

/** `[output]`. */
export type OutputSection = TableOf<typeof OUTPUT_KEYS>;

/** The built-in parsers. */
export type OutputFormat = OutputSection["format"];
