/** Decides whether a signature file is a trusted signer's, apart from the files that it lists. */
import type { Problem } from "../core/errors.ts";
import { quoted, visible } from "../core/text.ts";
import { readTextFile } from "../project/files.ts";
import { rootMessage } from "./digest.ts";
import type { Trust, TrustedKey } from "./documents.ts";
import { signatureError, warnUnlessStrict } from "./failure.ts";
import { parseSignatureFile, type SignatureFile } from "./signature_file.ts";

export interface Authentic extends SignatureFile {
  readonly trusted: TrustedKey;
  readonly expired: boolean;
  readonly warnings: readonly Problem[];
}

function signerOf(
  { file, root, signature, signer, ...signed }: SignatureFile,
  trust: Trust,
): TrustedKey {
  if (trust.domain && signed.domain && signed.domain !== trust.domain) {
    const names = `${quoted(signed.domain)}, not ${quoted(trust.domain)}`;
    throw signatureError({
      message: `the signature is for the domain ${names} (domain_mismatch)`,
      file,
    });
  }
  const domain = trust.domain ?? signed.domain;
  const keys = trust.keys.filter((entry) => entry.domain === undefined || entry.domain === domain);
  if (keys.length === 0) {
    throw signatureError({
      message: domain
        ? `the trust bundle has no key for the domain ${quoted(domain)}`
        : "the signature names no domain, so no key of the trust bundle applies",
      help: "add the signer to the bundle, or sign with the --domain that the bundle gives it",
      file,
    });
  }
  const found = keys.find(({ key }) => key.verifies(rootMessage(root), signature));
  if (found) return found;
  const trusted = keys.map(({ key }) => key.fingerprint);
  throw signatureError({
    message: signer && !trusted.includes(signer)
      ? `the signature names the key ${quoted(signer)}, which is not trusted`
      : "the signature does not verify: the signature file was edited, or another key made it",
    help: `sign again with the private key of ${trusted.join(" or ")}`,
    file,
  });
}

function refuseIfRevoked({ key }: TrustedKey, { revocations }: Trust): void {
  const revoked = revocations.find(({ fingerprint }) => fingerprint === key.fingerprint);
  if (!revoked) return;
  const why = revoked.reason ? ` for ${visible(revoked.reason)}` : "";
  throw signatureError({
    message: `the key ${key.fingerprint} is revoked${why} (key_revoked)`,
    help: "get a signature that was made with the signer's new key",
    file: revoked.file,
  });
}

export function authenticate(file: string, trust: Trust, strict: boolean | undefined): Authentic {
  const signed = parseSignatureFile(readTextFile(file, "signature_invalid"), file);
  const trusted = signerOf(signed, trust);
  refuseIfRevoked(trusted, trust);
  const { second, expiresAt } = signed;
  const refuse = (message: string): never => {
    throw signatureError({ message, help: "sign again with 'toolclad sign'", file });
  };
  if (second && !trusted.key.verifies(second.message, second.signature)) {
    refuse("the second signature does not verify: the signature file was edited");
  }
  if (!second && strict) {
    refuse("there is no second signature, so the expiry, version and chain could have been edited");
  }
  const expired = expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
  const message = `the signature expired at ${expiresAt} (signature_expired)`;
  const warnings = expired
    ? [warnUnlessStrict({ message, help: "have it signed again", file }, strict)]
    : [];
  return { ...signed, trusted, expired, warnings: [...trust.warnings, ...warnings] };
}
