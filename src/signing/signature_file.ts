/** Reads `X.clad.toml.sig` and `.schemapin.sig`. Nothing that it returns is verified yet. */
import { mapValues } from "../core/data.ts";
import { utf8 } from "../core/encoding.ts";
import { quoted } from "../core/text.ts";
import { type FileHashes, rootHash } from "./digest.ts";
import { canonicalJson, Fields, HASH, parseFields } from "./json.ts";
import type { Dependencies } from "./dependencies.ts";

export interface SecondSignature {
  readonly signature: string;
  readonly message: Uint8Array;
  readonly manifests: Readonly<Record<string, Dependencies>>;
}

export interface SignatureFile {
  readonly file: string;
  readonly files: FileHashes;
  /** Computed from `files`. */
  readonly root: string;
  readonly signature: string;
  readonly signer: string | undefined;
  readonly domain: string | undefined;
  readonly signedAt: string | undefined;
  readonly expiresAt: string | undefined;
  readonly schemaVersion: string | undefined;
  readonly previousHash: string | undefined;
  readonly second: SecondSignature | undefined;
}

/** The second signature is over all the rest of the document. Its label keeps it from other uses. */
export function secondMessage(document: object, section: object): Uint8Array {
  const signed = { ...document, toolclad: { ...section, signature: undefined } };
  return utf8(`toolclad-signature-v1\n${canonicalJson(signed)}`);
}

function hashesIn(document: Fields, key: string): Record<string, string> {
  return mapValues(document.table(key).data, (hash, name) => {
    if (typeof hash === "string" && HASH.test(hash)) return hash;
    return document.refuse(`${quoted(name)} in '${key}' must be sha256: and 64 hex digits`);
  });
}

function readSecond(document: Fields): SecondSignature {
  const section = document.table("toolclad").requireVersion("the second signature");
  return {
    signature: section.text("signature"),
    message: secondMessage(document.data, section.data),
    manifests: mapValues(section.table("manifests").data, (value) => {
      const entry = new Fields(value, document.file, "each of 'manifests'");
      return { types: hashesIn(entry, "types"), executor: entry.optional("hash", "executor") };
    }),
  };
}

export function parseSignatureFile(text: string, file: string): SignatureFile {
  const document = parseFields(text, file);
  const version = document.text("schemapin_version");
  if (!/^1\.\d/.test(version)) {
    document.refuse(`SchemaPin version ${quoted(version)} is not supported, only 1.x`);
  }
  const method = document.optional("text", "canonicalization") ?? "schemapin-v1";
  if (method !== "schemapin-v1") {
    document.refuse(`the canonicalization ${quoted(method)} is not supported, only schemapin-v1`);
  }
  const files = new Map(Object.entries(hashesIn(document, "file_manifest")));
  const root = rootHash(files);
  if (document.hash("skill_hash") !== root) {
    document.refuse("the signature file was edited: 'skill_hash' is not that of 'file_manifest'");
  }
  return {
    file,
    files,
    root,
    signature: document.text("signature"),
    signer: document.optional("text", "signer_kid"),
    domain: document.optional("text", "domain")?.toLowerCase(),
    signedAt: document.optional("time", "signed_at"),
    expiresAt: document.optional("time", "expires_at"),
    schemaVersion: document.optional("text", "schema_version"),
    previousHash: document.optional("hash", "previous_hash"),
    second: document.has("toolclad") ? readSecond(document) : undefined,
  };
}
