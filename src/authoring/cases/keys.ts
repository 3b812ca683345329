/** The format of `NAME.test.toml`. */
import { STATUSES } from "../../core/envelope.ts";
import { RULE_KEYS } from "../../core/net/scope.ts";
import {
  FLAG,
  INTEGER,
  REQUIRED,
  STRING,
  STRING_MAP,
  STRINGS,
  type TableOf,
  VERSION_KEY,
} from "../../core/toml/key_spec.ts";

const TABLE = { kind: "json" } as const;

/** What stands in for the operator's scope file and for DNS. */
const NETWORK_KEYS = {
  scope: { kind: "table", keys: RULE_KEYS, help: "The targets that are allowed." },
  resolve: { ...STRING_MAP, help: "An address for each host name." },
} as const;

/** What would be sent, under the names that a dry run gives it. */
export const SENT_KEYS = {
  argv: { ...STRINGS, help: "The program and its arguments." },
  pipe: { kind: "list", items: STRINGS, help: "The argv of each further stage." },
  stdin: { ...STRING, help: "The program's input." },
  env: { ...STRING_MAP, help: "The variables that the manifest sets." },
  http_method: { ...STRING, help: "The request's method." },
  http_url: { ...STRING, help: "The request's URL." },
  http_headers: { ...STRING_MAP, help: "The request's headers." },
  http_body: { ...STRING, help: "The request's body." },
  mapped_args: { ...TABLE, help: "What an MCP server is sent." },
} as const;

export const ANSWER_KEYS = {
  output: {
    ...STRING,
    mayHoldNul: true,
    help: "What the tool printed, or the body of the response.",
  },
  output_base64: { ...STRING, help: "The same, where it is not UTF-8 text." },
  stderr: { ...STRING, help: "What the program wrote to stderr." },
  exit_code: { ...INTEGER, help: "The program's exit code; 0 by default." },
  http_status: { ...INTEGER, help: "The status of the response; 200 by default." },
  media_type: { ...STRING, help: "The type that the response named." },
  charset: { ...STRING, help: "The charset that the response named." },
  structured: { ...FLAG, help: "Whether the output is an MCP server's structured content." },
  truncated: { ...FLAG, help: "Whether the output was cut." },
  failure: { ...STRING, help: "The error, where a call failed in a way that no code shows." },
} as const;

export const RESULT_KEYS = {
  status: { ...STRING, values: STATUSES, help: "The envelope's status; success by default." },
  error: { ...STRING, help: "Text that the envelope's error holds." },
  warnings: { ...STRINGS, help: "Text that each warning holds; none is expected by default." },
  results: { kind: "either", options: [STRING, TABLE], help: "The results, as JSON or a table." },
} as const;

const CASE_KEYS = {
  name: { ...REQUIRED, help: "What the case shows." },
  command: { ...STRING, help: "Which command, for a manifest with several." },
  args: { ...TABLE, help: "The call's arguments." },
  files: { ...STRINGS, help: "Empty files to make, as ROOT/PATH. A folder ends with a slash." },
  ...NETWORK_KEYS,
  refused: { ...STRING, help: "Text that the refusal holds." },
  ...SENT_KEYS,
  ...ANSWER_KEYS,
  ...RESULT_KEYS,
} as const;

export const FILE_KEYS = {
  version: { ...VERSION_KEY, required: true },
  ...NETWORK_KEYS,
  case: {
    kind: "list",
    nonEmpty: true,
    items: { kind: "table", keys: CASE_KEYS, help: "One case." },
    help: "The cases.",
  },
} as const;

export type Case = TableOf<typeof CASE_KEYS>;
export type CaseFile = TableOf<typeof FILE_KEYS>;
