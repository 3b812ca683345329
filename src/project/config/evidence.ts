import { declarePattern } from "../../core/args/declare.ts";
import { quoted } from "../../core/text.ts";
import { FLAG, POSITIVE, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";

export const EVIDENCE_KEYS = {
  dir: { ...STRING, help: "The evidence root." },
  sync: { ...FLAG, help: "Makes each record survive a power cut." },
  signing_key: { ...STRING, help: "A private key that signs the ledger's checkpoints." },
  max_age: { ...STRING, help: "A server deletes stored outputs that are older, such as 90d." },
  max_bytes: { ...POSITIVE, help: "A server deletes the oldest stored outputs past this size." },
} as const;

export const REDACT_KEYS = {
  patterns: { ...STRINGS, help: "RE2 patterns for secrets that toolclad was never told." },
} as const;

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 } as const;

/** The length of an age such as `90d`. */
export function ageMs(age: string): number | undefined {
  const [, count, unit] = /^(\d{1,9})([smhdw])$/.exec(age) ?? [];
  if (unit === undefined) return undefined;
  return Number(count) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS] * 1000;
}

export function checkEvidenceConfig(
  { evidence, redact }: {
    evidence?: TableOf<typeof EVIDENCE_KEYS>;
    redact?: TableOf<typeof REDACT_KEYS>;
  },
  report: Report,
): void {
  if (evidence?.max_age !== undefined && !ageMs(evidence.max_age)) {
    report(
      ["evidence", "max_age"],
      `'evidence.max_age' is ${quoted(evidence.max_age)}, which is not an age`,
      'write a whole number above 0 with s, m, h, d or w, such as "90d"',
    );
  }
  const at = ["redact", "patterns"];
  for (const source of redact?.patterns ?? []) {
    if (source.includes("\b")) {
      const help = "write the pattern in single quotes, where \\b is a word boundary";
      report(at, `the pattern ${quoted(source)} holds a backspace`, help);
    } else if (declarePattern(source, at, report)?.matches("")) {
      const help = "make it require some text, such as with + in place of *";
      report(at, `the pattern ${quoted(source)} matches the empty text`, help);
    }
  }
}
