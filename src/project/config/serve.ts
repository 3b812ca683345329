import { POSITIVE } from "../../core/toml/key_spec.ts";

export const SERVE_KEYS = {
  calls_per_minute: { kind: "map", values: POSITIVE, help: "Limits, by tool name." },
} as const;
