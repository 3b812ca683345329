import { FLAG, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import { LIFETIME, SUB_COMMAND_KEYS } from "../live_keys.ts";

const EXTRACT_MODE = {
  ...STRING,
  values: ["accessibility_tree", "html", "text"],
  help: "How a page becomes text.",
} as const;

export const BROWSER_KEYS = {
  engine: { ...STRING, default: "cdp", help: "The protocol." },
  headless: { ...FLAG, default: true, help: "Whether it runs without a window." },
  connect: { ...STRING, values: ["launch", "live"], default: "launch", help: "live never runs." },
  extract_mode: { ...EXTRACT_MODE, default: "accessibility_tree" },
  startup_timeout_seconds: { ...LIFETIME.startup, default: 10 },
  idle_timeout_seconds: { ...LIFETIME.idle, default: 120 },
  session_timeout_seconds: { ...LIFETIME.total, default: 600 },
  max_interactions: { ...LIFETIME.interactions, default: 200 },
  scope: {
    kind: "table",
    help: "The hosts that the browser may reach.",
    keys: {
      allowed_domains: { ...STRINGS, help: "Hosts, or *.domain for those beneath one." },
      blocked_domains: { ...STRINGS, help: "Hosts that are refused even if allowed." },
      allow_external: { ...FLAG, help: "Admits public hosts that are not listed." },
    },
  },
  commands: {
    kind: "map",
    help: "The commands that exist.",
    values: { kind: "table", help: "One command.", keys: SUB_COMMAND_KEYS },
  },
  defaults: { kind: "table", help: "Defaults for commands.", keys: { extract_mode: EXTRACT_MODE } },
  state: {
    kind: "table",
    help: "What is reported about the page.",
    keys: { fields: { ...STRINGS, help: "The facts that envelopes and policies get." } },
  },
} as const;

export const BROWSER_CONFIG_KEYS = {
  executable: { ...STRING, help: "Chromium's name or path." },
} as const;

/** `[browser]` of a manifest. */
export type BrowserSection = TableOf<typeof BROWSER_KEYS>;

/** `[browser]` of `toolclad.toml`. */
export type BrowserConfig = TableOf<typeof BROWSER_CONFIG_KEYS>;

/** How a page is turned into text. */
export type ExtractMode = BrowserSection["extract_mode"];
