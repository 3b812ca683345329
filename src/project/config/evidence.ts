import { declarePattern } from "../../core/args/declare.ts";
import { FLAG, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";

export const EVIDENCE_KEYS = {
  dir: { ...STRING, help: "The evidence root." },
  sync: { ...FLAG, help: "Makes each record survive a power cut." },
  signing_key: { ...STRING, help: "A private key that signs the ledger's checkpoints." },
} as const;

export const REDACT_KEYS = {
  patterns: { ...STRINGS, help: "RE2 patterns for secrets that toolclad was never told." },
} as const;

export function checkEvidenceConfig(
  { redact }: { evidence?: TableOf<typeof EVIDENCE_KEYS>; redact?: TableOf<typeof REDACT_KEYS> },
  report: Report,
): void {
  for (const source of redact?.patterns ?? []) {
    declarePattern(source, ["redact", "patterns"], report);
  }
}
