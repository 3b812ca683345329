import { utf8 } from "../core/encoding.ts";

export function toBytes(data: Uint8Array | string): Uint8Array {
  return typeof data === "string" ? utf8(data) : data;
}

/** A Node `Buffer` as a plain array, since a `Buffer`'s `slice` does not copy. */
export function plainBytes(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Calls `write` until it has taken everything. */
export function writeAll(bytes: Uint8Array, write: (rest: Uint8Array) => number): void {
  for (let done = 0; done < bytes.length;) done += write(bytes.subarray(done));
}

/** Calls `read` until it has given `length` bytes or the end. */
export function readUpTo(
  length: number,
  read: (into: Uint8Array, done: number) => number | null,
): Uint8Array {
  const bytes = new Uint8Array(length);
  let done = 0;
  while (done < length) {
    const count = read(bytes.subarray(done), done);
    if (!count) break;
    done += count;
  }
  return bytes.subarray(0, done);
}
