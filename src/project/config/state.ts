import { REQUIRED, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";
import { secretNamed } from "./approvals.ts";

const KEYS = {
  postgres: { ...REQUIRED, help: "The URL of the database: {_secret:NAME}." },
} as const;

export const STATE = { kind: "table", keys: KEYS, help: "What replicas share." } as const;

export function checkState(state: TableOf<typeof KEYS> | undefined, report: Report): void {
  if (typeof state?.postgres !== "string" || secretNamed(state.postgres)) return;
  // Without a password, since this file is no place for one.
  if (/^postgres(ql)?:\/\/([^:@/]*@)?[^@]*$/.test(state.postgres)) {
    if (!/[?&]password=|\{/.test(state.postgres)) return;
  }
  report(
    ["state", "postgres"],
    "'state.postgres' must name a secret, or be a postgres:// URL with no password",
    'write "{_secret:state_url}", and set TOOLCLAD_SECRET_STATE_URL to the whole URL',
  );
}
