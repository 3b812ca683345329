/** SchemaPin's discovery documents, revocation documents and trust bundles. */
import { utf8 } from "../core/encoding.ts";
import type { Problem } from "../core/errors.ts";
import { parsePublicKey, type PublicKey } from "./ecdsa.ts";
import { canonicalJson, Fields, HASH } from "./json.ts";

export interface Revocation {
  readonly fingerprint: string;
  readonly reason: string | undefined;
  /** The path or URL that says so. */
  readonly file: string;
}

/** A trusted key, which a bundle or discovery holds to one domain. */
export interface TrustedKey {
  readonly key: PublicKey;
  readonly domain?: string | undefined;
  readonly source: "key" | "trust_bundle" | "discovery" | "pin";
}

/** A discovery document lists bare fingerprints, and a revocation document lists objects. */
export function revocationsIn(document: Fields): Revocation[] {
  const { file } = document;
  return document.list("revoked_keys").map((item) => {
    const value = typeof item === "string" ? { fingerprint: item } : item;
    const entry = new Fields(value, file, "each of 'revoked_keys'");
    const fingerprint = entry.text("fingerprint").toLowerCase();
    // An entry that could match no key would quietly revoke nothing.
    if (!HASH.test(fingerprint)) entry.refuse("a revoked key must be sha256: and 64 hex digits");
    return { fingerprint, reason: entry.optional("text", "reason"), file };
  });
}

export function readRevocationDocument(document: Fields): Revocation[] {
  if (document.has("revoked_keys")) return revocationsIn(document);
  return document.refuse("this is not a revocation document: it has no 'revoked_keys'");
}

export function keyIn(document: Fields): PublicKey {
  return parsePublicKey(document.text("public_key_pem"), document.file);
}

export function readBundle(bundle: Fields): { keys: TrustedKey[]; revocations: Revocation[] } {
  if (!/^1\.\d/.test(bundle.text("schemapin_bundle_version"))) {
    bundle.refuse("only version 1.x of a trust bundle is supported");
  }
  if (bundle.has("signature") || bundle.has("bundle_authority")) {
    const message = utf8(canonicalJson({ ...bundle.data, signature: "" }));
    if (!keyIn(bundle.table("bundle_authority")).verifies(message, bundle.text("signature"))) {
      bundle.refuse("the trust bundle has changed since it was signed", "get a new copy");
    }
  }
  const expiry = bundle.optional("time", "expires_at");
  if (expiry && Date.parse(expiry) <= Date.now()) {
    bundle.refuse(`the trust bundle expired at ${expiry}`, "get a newer one");
  }
  const documents = bundle.tables("documents");
  return {
    keys: documents.map((document) => ({
      key: keyIn(document),
      domain: document.text("domain").toLowerCase(),
      source: "trust_bundle",
    })),
    revocations: [...documents, ...bundle.tables("revocations")].flatMap(revocationsIn),
  };
}

export interface Trust {
  readonly keys: readonly TrustedKey[];
  readonly revocations: readonly Revocation[];
  /** The one domain that may have signed, if the operator named it. */
  readonly domain: string | undefined;
  readonly warnings: readonly Problem[];
  /** Pins a key that is new. Called once a signature has verified. */
  readonly confirm?: (() => void) | undefined;
}
