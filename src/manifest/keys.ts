/** The one table of a manifest's keys. Checks, defaults, types and the editor schema follow it. */
import { BROWSER_KEYS } from "../backends/browser/keys.ts";
import { HTTP_KEYS } from "../backends/http/keys.ts";
import { MCP_KEYS } from "../backends/mcp/keys.ts";
import { SESSION_KEYS } from "../backends/session/keys.ts";
import { ARGS } from "../core/args/keys.ts";
import { COMMAND_KEYS } from "../core/template/keys.ts";
import type { KeySpec, TableOf } from "../core/toml/key_spec.ts";
import { OUTPUT_KEYS } from "../output/keys.ts";
import { NO_TOOL, TOOL_KEYS, type ToolSection } from "./tool_keys.ts";

const SECTIONS = {
  tool: {
    kind: "table",
    keys: TOOL_KEYS,
    required: true,
    rule: NO_TOOL,
    help: "What the tool is, and how it is governed.",
  },
  args: { ...ARGS, default: {} },
  command: { kind: "table", keys: COMMAND_KEYS, help: "Runs a program." },
  http: { kind: "table", keys: HTTP_KEYS, help: "Sends one HTTP request." },
  mcp: { kind: "table", keys: MCP_KEYS, help: "Passes the call to an MCP server." },
  session: { kind: "table", keys: SESSION_KEYS, help: "Keeps a program open in a terminal." },
  browser: { kind: "table", keys: BROWSER_KEYS, help: "Drives Chromium." },
  output: { kind: "table", keys: OUTPUT_KEYS, help: "How output is read." },
} as const;

export const MANIFEST_KEYS: KeySpec = {
  kind: "table",
  keys: SECTIONS,
  help: "A ToolClad manifest.",
};

/** A loaded manifest: the file's own keys, with defaults filled in. It is frozen all the way down. */
export type Manifest = TableOf<typeof SECTIONS> & { readonly tool: ToolSection };
