/** Checkpoint signatures: ECDSA on P-256 with SHA-256, as base64 of `r` and `s`. */
import { fromBase64, fromPem, toBase64, utf8 } from "../core/encoding.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { readOperatorFile, readTextFile } from "../project/files.ts";

export type Signer = (text: string) => Promise<string>;
export type SignatureCheck = (signed: Uint8Array, signature: string) => Promise<boolean>;

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

async function importKey(pem: string, file: string, use: "sign" | "verify"): Promise<CryptoKey> {
  const [format, half] = use === "sign"
    ? ["pkcs8", "private"] as const
    : ["spki", "public"] as const;
  try {
    const der = fromPem(use === "sign" ? "PRIVATE" : "PUBLIC", pem);
    return await crypto.subtle.importKey(format, der, ALGORITHM, false, [use]);
  } catch {
    throw new ToolCladError(
      "invalid_config",
      `${
        quoted(file)
      } is not a P-256 ${half} key in PEM; 'toolclad keygen' writes one as ${half}.pem`,
    );
  }
}

const signers = new Map<string, { stamp: string; sign: Signer }>();

/** The key is read again whenever its file changes, so that it can be replaced under a server. */
export async function loadSigner(file: string): Promise<Signer> {
  const stamp = JSON.stringify(platform.files.stat(file) ?? null);
  const known = signers.get(file);
  if (known?.stamp === stamp) return known.sign;
  const key = await importKey(readOperatorFile(file, { walked: false }), file, "sign");
  const sign: Signer = async (text) =>
    toBase64(new Uint8Array(await crypto.subtle.sign(ALGORITHM, key, utf8(text))));
  signers.set(file, { stamp, sign });
  return sign;
}

/** A check that passes for a signature by any one of these public keys. */
export async function loadSignatureCheck(files: readonly string[]): Promise<SignatureCheck> {
  const keys: CryptoKey[] = [];
  for (const file of files) {
    keys.push(await importKey(readTextFile(file, "not_found"), file, "verify"));
  }
  return async (signed, signature) => {
    if (!/^[A-Za-z0-9+/]{86}==$/.test(signature)) return false;
    for (const key of keys) {
      // Some runtimes throw for numbers that are off the curve.
      const valid = crypto.subtle.verify(ALGORITHM, key, fromBase64(signature), signed.slice());
      if (await valid.catch(() => false)) return true;
    }
    return false;
  };
}
