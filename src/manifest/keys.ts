/** The one table of a manifest's keys. Checks, defaults, types and the editor schema follow it. */
import { BACKEND_KEYS, type BackendSections } from "../backends/table.ts";
import { ARGS } from "../core/args/keys.ts";
import type { Table } from "../core/data.ts";
import type { KeySpec, TableOf } from "../core/toml/key_spec.ts";
import { OUTPUT_KEYS } from "../output/keys.ts";
import { type CommandEntry, COMMANDS_KEY } from "./commands.ts";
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

  output: { kind: "table", keys: OUTPUT_KEYS, help: "How output is read." },
} as const;

export const MANIFEST_KEYS: KeySpec = {
  kind: "table",
  keys: { ...SECTIONS, ...BACKEND_KEYS, commands: COMMANDS_KEY },
  help: "A ToolClad manifest.",
};

/** A loaded manifest: the file's own keys, with defaults filled in. It is frozen all the way down. */
export type Manifest = TableOf<typeof SECTIONS> & BackendSections & {
  readonly tool: ToolSection;
  readonly commands?: Table<CommandEntry>;
};
