/** The key that each domain had when one of its signatures first verified. */
import type { Problem } from "../core/errors.ts";
import { keyIn, type Revocation, revocationsIn, type Trust } from "./documents.ts";
import type { PublicKey } from "./ecdsa.ts";
import { timeText } from "./json.ts";
import { readState, stateFile, writeState } from "./state.ts";

export interface Pin {
  readonly file: string;
  readonly key: PublicKey;
  readonly pinnedAt: string;
  /** Kept so that going offline cannot bring a revoked key back. */
  readonly revocations: readonly Revocation[];
}

const pinFile = (domain: string): string => stateFile("pins", encodeURIComponent(domain));

export function readPin(domain: string): Pin | undefined {
  const record = readState(pinFile(domain));
  return record && {
    file: record.file,
    key: keyIn(record),
    pinnedAt: record.time("pinned_at"),
    revocations: revocationsIn(record),
  };
}

export function writePin(
  domain: string,
  { key, pinnedAt = timeText(new Date()), revocations = [] }: Pick<Pin, "key"> & Partial<Pin>,
): void {
  writeState(pinFile(domain), {
    domain,
    public_key_pem: key.pem,
    pinned_at: pinnedAt,
    revoked_keys: revocations.map(({ fingerprint, reason }) => ({ fingerprint, reason })),
  });
}

export function pinnedTrust(domain: string, pin: Pin, warnings: Problem[] = []): Trust {
  const { key, revocations } = pin;
  return { keys: [{ key, domain, source: "pin" }], revocations, domain, warnings };
}
