import { FLAG, OWN, STRINGS } from "../../core/toml/key_spec.ts";

/** `[tool.sandbox]`. */
export const SANDBOX_KEYS = {
  read: { ...STRINGS, help: "More roots that it may read." },
  write: { ...STRINGS, help: "Roots that it may write." },
  network: { ...FLAG, help: "Whether it needs the network." },
} as const;

/** The keys of `[tool]` itself that bear on confinement. */
export const CONFINEMENT_TOOL_KEYS = {
  sandbox: { kind: "table", ...OWN, keys: SANDBOX_KEYS, help: "Always confines the tool." },
} as const;
