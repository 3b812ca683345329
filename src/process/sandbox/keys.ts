import { FLAG, STRINGS } from "../../core/toml/key_spec.ts";

/** `[tool.sandbox]`. */
export const SANDBOX_KEYS = {
  read: { ...STRINGS, help: "More roots that it may read." },
  write: { ...STRINGS, help: "Roots that it may write." },
  network: { ...FLAG, help: "Whether it needs the network." },
} as const;
