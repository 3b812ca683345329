import { FLAG, STRING } from "../../core/toml/key_spec.ts";

export const EVIDENCE_KEYS = {
  dir: { ...STRING, help: "The evidence root." },
  sync: { ...FLAG, help: "Makes each record survive a power cut." },
  signing_key: { ...STRING, help: "A private key that signs the ledger's checkpoints." },
} as const;
