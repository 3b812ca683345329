const LARGE_BYTES = 1024 * 1024;

/** The start of a stream, up to a cap. The rest is dropped as it comes. */
export class Capture {
  readonly #maxBytes: number;
  // Chunks are copied, since each may be a small view that keeps a large buffer alive.
  #buffer = new Uint8Array(0);
  #length = 0;
  truncated = false;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  add(chunk: Uint8Array): void {
    const kept = chunk.subarray(0, this.#maxBytes - this.#length);
    if (kept.length < chunk.length) this.truncated = true;
    const needed = this.#length + kept.length;
    if (needed > this.#buffer.length) {
      // Memory that is never written costs nothing, while each outgrown buffer waits to be collected.
      const size = needed > LARGE_BYTES ? needed * 16 : Math.max(needed, this.#length * 4);
      const larger = new Uint8Array(Math.min(size, this.#maxBytes));
      larger.set(this.#buffer.subarray(0, this.#length));
      this.#buffer = larger;
    }
    this.#buffer.set(kept, this.#length);
    this.#length = needed;
  }

  /** What was kept, less any UTF-8 character that the cap cut through. */
  bytes(): Uint8Array {
    const bytes = this.#buffer.subarray(0, this.#length);
    return this.truncated ? withoutCutCharacter(bytes) : bytes;
  }
}

function withoutCutCharacter(bytes: Uint8Array): Uint8Array {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back]!;
    if ((byte & 0xc0) === 0x80) continue;
    const size = byte >= 0xf8 ? 1 : byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    return size > back ? bytes.subarray(0, bytes.length - back) : bytes;
  }
  return bytes;
}
