import { LIMITS } from "../../core/limits.ts";
import { PLACE_KEYS } from "../../core/template/keys.ts";
import { FLAG, OWN, POSITIVE, REQUIRED, STRING, type TableOf } from "../../core/toml/key_spec.ts";
import { LIFETIME, SUB_COMMAND_KEYS } from "../live_keys.ts";

const INTERACTION_KEYS = {
  input_sanitize: {
    kind: "list",
    items: { ...STRING, values: ["injection", "psql_meta", "msf_meta"] },
    help: "More checks on each line.",
  },
  output_max_bytes: {
    ...POSITIVE,
    max: LIMITS.outputBytes,
    default: 1_048_576,
    help: "The cap on a command's output.",
  },
  output_wait_ms: { ...POSITIVE, max: 400_000_000, default: 2000, help: "Paces the wait." },
} as const;

const LINE_KEYS = {
  pattern: { ...REQUIRED, help: "An RE2 pattern that the whole line must match." },
  pattern_description: { ...STRING, ...OWN, help: "Says in words what the pattern admits." },
  extract_target: { ...FLAG, help: "Checks the pattern's group named target against the scope." },
  ...SUB_COMMAND_KEYS,
} as const;

export const SESSION_KEYS = {
  startup_command: { ...REQUIRED, help: "The command line that starts it." },
  ready_pattern: { ...REQUIRED, help: "An RE2 pattern for its prompt." },
  sentinel_command: { ...STRING, ...OWN, help: "A line that makes it print {_sentinel}." },
  ...PLACE_KEYS,
  startup_timeout_seconds: { ...LIFETIME.startup, default: 60 },
  idle_timeout_seconds: { ...LIFETIME.idle, default: 300 },
  session_timeout_seconds: { ...LIFETIME.total, default: 1800 },
  max_interactions: { ...LIFETIME.interactions, default: 100 },
  interaction: { kind: "table", keys: INTERACTION_KEYS, default: {}, help: "Bounds on a command." },
  commands: {
    kind: "map",
    help: "The commands, by name.",
    values: { kind: "table", help: "One kind of line that may be sent.", keys: LINE_KEYS },
  },
  child_detection: {
    kind: "table",
    help: "Loads, but such a session is never started.",
    keys: {
      pattern: { ...REQUIRED, help: "Output that announces a child session." },
      type: { ...REQUIRED, help: "Its kind." },
      manifest: { ...REQUIRED, help: "Its manifest." },
    },
  },
} as const;

/** `[session]`. */
export type SessionSection = TableOf<typeof SESSION_KEYS>;
