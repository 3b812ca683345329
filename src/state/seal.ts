/** Encryption for what has to pass through shared state and cannot be redacted. */
import { concatBytes, utf8 } from "../core/encoding.ts";

const NONCE_BYTES = 12;

/** `secret` must be random already, since it is only hashed. */
export async function keyFrom(secret: BufferSource): Promise<CryptoKey> {
  const bytes = await crypto.subtle.digest("SHA-256", secret);
  return crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
}

export async function seal(key: CryptoKey, value: unknown): Promise<Uint8Array> {
  const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const text = utf8(JSON.stringify(value));
  return concatBytes([
    iv,
    new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, text)),
  ]);
}

/** Rejects if it was sealed with another key, or has been changed. */
export async function unseal<T>(key: CryptoKey, sealed: Uint8Array): Promise<T> {
  const bytes = new Uint8Array(sealed);
  const algorithm = { name: "AES-GCM", iv: bytes.slice(0, NONCE_BYTES) };
  const text = await crypto.subtle.decrypt(algorithm, key, bytes.subarray(NONCE_BYTES));
  return JSON.parse(new TextDecoder().decode(text));
}
