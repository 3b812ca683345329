/** What `keygen`, `sign` and `verify` read from the command line, and print, alike. */
import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { HASH } from "../signing/json.ts";
import type { SignatureFile } from "../signing/signature_file.ts";
import { parseDomain } from "../signing/trust.ts";
import { type Input, usageError } from "./command.ts";

export function onePath(input: Input): string {
  const [path, surplus] = [...input.positionals, ...input.rest];
  if (!path || surplus !== undefined) throw usageError("name one manifest or one folder");
  return resolve(platform.cwd(), path);
}

/** An unset shell variable must not quietly mean the current folder, or the project's setting. */
export function pathFlag(input: Input, flag: string): string | undefined {
  const path = input.text(flag);
  if (path === "") throw usageError(`--${flag} needs a path, and it is empty`);
  return path && resolve(platform.cwd(), path);
}

export function domainFlag(input: Input): string | undefined {
  const text = input.text("domain");
  const domain = text === undefined ? undefined : parseDomain(text);
  if (text === undefined || domain) return domain;
  throw usageError(`--domain takes a host name such as tools.example.com, not ${quoted(text)}`);
}

/** Empty means none, which is what a script finds before the first release. */
export function previousHashFlag(input: Input): string | undefined {
  const hash = input.text("previous-hash") || undefined;
  if (hash === undefined || HASH.test(hash)) return hash;
  const shape = "the earlier signature's skill_hash (sha256: and 64 hex digits)";
  throw usageError(`--previous-hash takes ${shape}, not ${quoted(hash)}`);
}

export function signatureJson(signed: SignatureFile): object {
  return {
    file: signed.file,
    skill_hash: signed.root,
    files: signed.files.size,
    domain: signed.domain,
    signed_at: signed.signedAt,
    expires_at: signed.expiresAt,
    schema_version: signed.schemaVersion,
    previous_hash: signed.previousHash,
    second_signature: signed.second !== undefined,
  };
}

/** The facts of a signature that are there, one to a row. */
export function signatureRows(signed: SignatureFile, fingerprint: string): string[][] {
  return Object.entries({
    "files": String(signed.files.size),
    "hash": signed.root,
    "key": fingerprint,
    "domain": signed.domain,
    "version": signed.schemaVersion,
    "follows": signed.previousHash,
    "expires": signed.expiresAt,
  }).flatMap(([label, value]) => value ? [[`  ${label}`, value]] : []);
}
