/** Public keys, and the check of a signature: ECDSA on P-256 with SHA-256, as base64 of DER. */
import { lazy } from "../core/data.ts";
import { fromBase64, fromHex, fromPem, toPem } from "../core/encoding.ts";
import { platform } from "../platform/mod.ts";
import { signatureError } from "./failure.ts";

/** What every P-256 key in SPKI form starts with. The point's two coordinates follow. */
export const SPKI_START: Uint8Array = fromHex(
  "3059301306072a8648ce3d020106082a8648ce3d03010703420004",
);
const COORDINATE_BYTES = 64;

export interface PublicKey {
  readonly pem: string;
  /** `sha256:` and the hash of the key's DER form. */
  readonly fingerprint: string;
  verifies(message: Uint8Array, signature: string): boolean;
}

let portable:
  | ((signature: Uint8Array, message: Uint8Array, point: Uint8Array) => boolean)
  | undefined;

/** Loading checks signatures synchronously, and the `node:crypto` of Deno 1 has no ECDSA. */
export async function prepareEcdsa(runtime = platform.runtime): Promise<void> {
  if (!runtime.startsWith("deno 1.")) return void (portable = undefined);
  const { p256 } = await import("@noble/curves/nist.js");
  portable = (signature, message, point) =>
    p256.verify(signature, message, point, { format: "der", lowS: false, prehash: true });
}

/** `file` is where the key came from. */
export function parsePublicKey(text: string, file: string): PublicKey {
  const der = fromPem("PUBLIC", text);
  if (
    der.length !== SPKI_START.length + COORDINATE_BYTES ||
    SPKI_START.some((byte, i) => byte !== der[i])
  ) {
    throw signatureError({
      message: text.includes("PRIVATE KEY")
        ? "this is a private key, and a signature is checked with the public one"
        : "the key is not a P-256 public key in PEM",
      help: "'toolclad keygen' writes one as public.pem",
      file,
    });
  }
  const pem = toPem("PUBLIC", der);
  const native = lazy(() => platform.nodeCrypto().createPublicKey(pem));
  return {
    pem,
    fingerprint: `sha256:${platform.sha256(der)}`,
    verifies(message, signature) {
      const bytes = fromBase64(signature);
      try {
        return portable
          ? portable(bytes, message, der.subarray(SPKI_START.length - 1))
          : platform.nodeCrypto().verify("sha256", message, native(), bytes);
      } catch {
        // Broken DER, or a point that is off the curve.
        return false;
      }
    },
  };
}
