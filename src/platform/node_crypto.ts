/** Hashes and random bytes on Node. `node:crypto` is slow to load, so a short run does without it. */
import fs from "node:fs";
import type { Platform } from "./interface.ts";
import { hashesInSteps, hashInSteps } from "./pace.ts";
import { batchedRandomHex } from "./random.ts";
import { smallSha256 } from "./small_hash.ts";

/** Beneath this size, hashing holds the event loop for about a millisecond at most. */
const WEB_CRYPTO_BYTES = 512 * 1024;

/** Hashing this much in JavaScript takes about as long as loading `node:crypto`. */
let bytesBeforeLoading = 4096;

let randomBatches = 0;

const nodeCrypto: Platform["nodeCrypto"] = () => process.getBuiltinModule("node:crypto");

function sha256(data: Uint8Array | string): string {
  bytesBeforeLoading -= data.length;
  if (bytesBeforeLoading > 0) return smallSha256(data);
  return nodeCrypto().createHash("sha256").update(data).digest("hex");
}

function kernelRandomBytes(count: number): Buffer | undefined {
  if (process.platform !== "linux") return undefined;
  let device: number | undefined;
  try {
    device = fs.openSync("/dev/urandom", "r");
    const bytes = Buffer.alloc(count);
    const isRandom = fs.fstatSync(device).isCharacterDevice() &&
      fs.readSync(device, bytes) === count;
    return isRandom ? bytes : undefined;
  } catch {
    return undefined;
  } finally {
    if (device !== undefined) fs.closeSync(device);
  }
}

export const cryptography: Pick<Platform, "sha256" | "sha256Async" | "randomHex" | "nodeCrypto"> = {
  sha256,
  async sha256Async(data) {
    if (data.length < WEB_CRYPTO_BYTES) return sha256(data);
    if (hashesInSteps(data)) return await hashInSteps(nodeCrypto().createHash("sha256"), data);
    return Buffer.from(await nodeCrypto().webcrypto.subtle.digest("SHA-256", data)).toString("hex");
  },
  randomHex: batchedRandomHex((count) => {
    const early = randomBatches++ === 0 ? kernelRandomBytes(count) : undefined;
    return (early ?? nodeCrypto().randomBytes(count)).toString("hex");
  }),
  nodeCrypto,
};
