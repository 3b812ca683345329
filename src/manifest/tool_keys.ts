import { RISK_TIER_KEY } from "../core/risk.ts";
import {
  FLAG,
  OWN,
  REQUIRED,
  SECONDS,
  STRING,
  type TableOf,
  type ValueOf,
} from "../core/toml/key_spec.ts";
import { FLOOR_KEYS, LIMIT_KEYS } from "../process/launch.ts";
import { CONFINEMENT_TOOL_KEYS } from "../process/sandbox/keys.ts";

export const NO_TOOL = "missing [tool] section or tool.name";

const CEDAR_KEYS = {
  resource: { ...REQUIRED, help: "The resource type, such as Tool::Whois." },
  action: { ...REQUIRED, help: "The action's name." },
} as const;

const STORAGE_KEYS = {
  output_dir: { ...STRING, help: "A folder under {evidence_dir}; may use {scan_id}." },
  capture: { ...FLAG, default: true, help: "Whether output is stored." },
  hash: { ...STRING, values: ["sha256"], default: "sha256", help: "The hash of the output." },
  screenshots: { ...FLAG, help: "Has no effect: a screenshot is stored like any output." },
} as const;

export const TOOL_KEYS = {
  name: { ...REQUIRED, rule: NO_TOOL, help: "The tool's name." },
  version: { ...STRING, help: "The manifest's own version." },
  binary: { ...STRING, help: "The program that the tool runs." },
  description: { ...STRING, help: "What a model is told about the tool." },
  timeout_seconds: { ...SECONDS, default: 60, help: "The deadline of a call." },
  risk_tier: RISK_TIER_KEY,
  human_approval: { ...FLAG, default: false, help: "Whether every call needs approval." },
  dispatch: {
    ...STRING,
    values: ["exec", "callback"],
    default: "exec",
    rule: "invalid dispatch",
    help: "callback only validates; your code does the work.",
  },
  mode: {
    ...STRING,
    values: ["oneshot", "session", "browser"],
    rule: "invalid tool.mode",
    help: "Advisory; derived from the backend.",
  },
  network_egress: { ...FLAG, help: "Declares that the tool reaches the network." },
  allow_interpreter: { ...FLAG, help: "Lets the program be a shell, interpreter or launcher." },
  read_only: { ...FLAG, ...OWN, help: "The tool changes nothing." },
  destructive: { ...FLAG, ...OWN, help: "The tool may delete or overwrite." },
  idempotent: { ...FLAG, ...OWN, help: "Repeating a call has no further effect." },
  lock: { ...STRING, ...OWN, help: "Calls with the same lock take turns. It may use {arguments}." },
  inspects_host: { ...FLAG, ...OWN, help: "It reports on the host, so a sandbox refuses it." },
  cedar: { kind: "table", keys: CEDAR_KEYS, help: "The tool's names in Cedar policies." },
  evidence: { kind: "table", keys: STORAGE_KEYS, help: "How output is stored." },
  limits: { kind: "table", keys: LIMIT_KEYS, help: "Resource limits for the program." },
  programs: {
    kind: "map",
    ...OWN,
    help: "What the tool needs of its programs, by name.",
    values: { kind: "table", keys: FLOOR_KEYS, help: "The floor on one program's version." },
  },
  ...CONFINEMENT_TOOL_KEYS,
} as const;

/** `[tool]`, with its mode derived. */
export type ToolSection = TableOf<typeof TOOL_KEYS> & {
  readonly mode: ValueOf<typeof TOOL_KEYS.mode>;
};
