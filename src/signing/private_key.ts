/** Making keys and signing, through Web Crypto, which every runtime has. */
import { fromBase64, fromPem, toBase64, toPem } from "../core/encoding.ts";
import { ToolCladError } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import { readTextFile } from "../project/files.ts";
import { parsePublicKey, SPKI_START } from "./ecdsa.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface PrivateKey {
  readonly file: string;
  readonly fingerprint: string;
  sign(message: Uint8Array): Promise<string>;
}

function derInteger(bytes: Uint8Array): number[] {
  const digits = [...bytes];
  while (digits.length > 1 && digits[0] === 0) digits.shift();
  if (digits[0]! >= 0x80) digits.unshift(0);
  return [0x02, digits.length, ...digits];
}

/** Web Crypto gives `r` and `s` side by side; SchemaPin wants them as a DER sequence. */
export function toDer(raw: Uint8Array): number[] {
  const body = [...derInteger(raw.subarray(0, 32)), ...derInteger(raw.subarray(32))];
  return [0x30, body.length, ...body];
}

async function importKey(pem: string): Promise<{ key: CryptoKey; spki: Uint8Array }> {
  const der = fromPem("PRIVATE", pem);
  const key = await crypto.subtle.importKey("pkcs8", der, ALGORITHM, true, ["sign"]);
  const { x, y } = await crypto.subtle.exportKey("jwk", key);
  const point = [x!, y!].flatMap((n) => [...fromBase64(n.replace(/-/g, "+").replace(/_/g, "/"))]);
  return { key, spki: Uint8Array.from([...SPKI_START, ...point]) };
}

export async function readPrivateKey(file: string): Promise<PrivateKey> {
  const pem = readTextFile(file, "not_found");
  const { key, spki } = await importKey(pem).catch(() => {
    const fix = /(EC|ENCRYPTED) PRIVATE KEY/.test(pem)
      ? "convert it with 'openssl pkcs8 -topk8 -nocrypt'"
      : "'toolclad keygen' writes one as private.pem";
    const rule = "is not a P-256 private key in unencrypted PKCS #8 PEM";
    throw new ToolCladError("invalid_config", `${visible(file)} ${rule}; ${fix}`);
  });
  return {
    file,
    fingerprint: parsePublicKey(toPem("PUBLIC", spki), file).fingerprint,
    sign: async (message) =>
      toBase64(toDer(new Uint8Array(await crypto.subtle.sign(ALGORITHM, key, message.slice())))),
  };
}

/** Writes a new pair into `dir`, and never over a file. */
export async function writeKeyPair(
  dir: string,
): Promise<{ private_key: string; public_key: string; fingerprint: string }> {
  const [private_key, public_key] = [join(dir, "private.pem"), join(dir, "public.pem")];
  const taken = [private_key, public_key].find((file) => platform.files.lstat(file));
  if (taken) {
    const fix = "a key is never overwritten, so choose another folder";
    throw new ToolCladError("io_error", `${visible(taken)} already exists; ${fix}`);
  }
  const pair = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const pkcs8 = new Uint8Array(await crypto.subtle.exportKey("pkcs8", pair.privateKey));
  const pem = toPem(
    "PUBLIC",
    new Uint8Array(await crypto.subtle.exportKey("spki", pair.publicKey)),
  );
  platform.files.makeDir(dir, { recursive: true, mode: 0o755 });
  platform.files.create(private_key, toPem("PRIVATE", pkcs8), 0o600);
  platform.files.create(public_key, pem, 0o644);
  return { private_key, public_key, fingerprint: parsePublicKey(pem, public_key).fingerprint };
}
