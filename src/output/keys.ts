import { LIMITS } from "../core/limits.ts";
import { FLAG, OWN, POSITIVE, REQUIRED, STRING, type TableOf } from "../core/toml/key_spec.ts";
import { FORMAT_KEYS } from "./format_keys.ts";
import { FORMAT_NAMES, PARSER_NAMES } from "./formats.ts";

/** The cap on output where a manifest sets none: 8 MiB. */
export const DEFAULT_MAX_BYTES = 8_388_608;

const CONDITION_KEYS = {
  stdout: { ...STRING, help: "An RE2 pattern that is searched for in the output." },
  stderr: { ...STRING, help: "An RE2 pattern that is searched for in stderr." },
  results: { ...STRING, help: "A JMESPath condition on the parsed output, before select." },
  message: { ...REQUIRED, help: "What the caller is told." },
} as const;

const CONDITIONS = {
  kind: "list",
  items: { kind: "table", keys: CONDITION_KEYS },
  ...OWN,
} as const;

export const OUTPUT_KEYS = {
  format: { ...STRING, values: FORMAT_NAMES, default: "text", help: "What the tool prints." },
  parser: {
    ...STRING,
    values: PARSER_NAMES,
    rule: "custom output parsers are not supported by the reference runtimes",
    help: "A parser in place of format's.",
  },
  envelope: { ...FLAG, default: true, help: "false makes the output schema describe results." },
  schema: {
    kind: "either",
    options: [{ kind: "json" }, FLAG],
    default: { type: "object" },
    help: "A JSON Schema for results.",
  },
  max_bytes: {
    ...POSITIVE,
    max: LIMITS.outputBytes,
    default: DEFAULT_MAX_BYTES,
    help: "The cap on stdout and on stderr.",
  },
  encoding: { ...STRING, ...OWN, help: "The encoding that the tool prints, if not UTF-8." },
  invalid_bytes: {
    ...STRING,
    ...OWN,
    values: ["error", "replace"],
    help: "replace gives U+FFFD and a warning, not a parse error, for bytes that are not text.",
  },
  select: { ...STRING, ...OWN, help: "A JMESPath expression that reshapes the parsed output." },
  fail_when: { ...CONDITIONS, help: "Signs that the call failed, whatever its exit code." },
  warn_when: { ...CONDITIONS, help: "Signs that the answer may be incomplete or inexact." },
  ...FORMAT_KEYS,
} as const;

/** `[output]`. */
export type OutputSection = TableOf<typeof OUTPUT_KEYS>;

/** One entry of `fail_when` or `warn_when`. */
export type ConditionSection = TableOf<typeof CONDITION_KEYS>;
