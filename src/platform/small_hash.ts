/** SHA-256 in JavaScript, for inputs so small that reaching the runtime's own would take longer. */
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { toBytes } from "./bytes.ts";

export { bytesToHex };

export function smallSha256(data: Uint8Array | string): string {
  return bytesToHex(sha256(toBytes(data)));
}
