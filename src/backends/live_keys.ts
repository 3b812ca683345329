/** The keys that the backends which stay open between calls share. */
import { ARGS } from "../core/args/keys.ts";
import { RISK_TIER_KEY } from "../core/risk.ts";
import { FLAG, POSITIVE, REQUIRED, SECONDS, type TableOf } from "../core/toml/key_spec.ts";

/** Each of those backends adds its own defaults. */
export const LIFETIME = {
  startup: { ...SECONDS, help: "How long it may take to start." },
  idle: { ...SECONDS, help: "How long it may sit unused." },
  total: { ...SECONDS, help: "How long it may live." },
  interactions: { ...POSITIVE, help: "How many commands it takes." },
} as const;

export const SUB_COMMAND_KEYS = {
  description: { ...REQUIRED, help: "What a model is told about the command." },
  risk_tier: RISK_TIER_KEY,
  human_approval: { ...FLAG, help: "Whether the command needs approval." },
  args: ARGS,
} as const;

/** `[browser.commands.NAME]`, and what a session's commands share with it. */
export type SubCommand = TableOf<typeof SUB_COMMAND_KEYS>;
