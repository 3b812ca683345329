/** Bytes that are read a part at a time, since they may be on disk. */
export interface ByteSource {
  readonly length: number;
  /** Gives fewer bytes only at the end. */
  read(start: number, length: number): Uint8Array;
}

/** Bytes that hold on to memory or a file until they are released. */
export interface HeldBytes extends ByteSource {
  readonly onDisk: boolean;
  release(): void;
}

const BLOCK_BYTES = 256 * 1024;

export function* blocksOf(source: ByteSource): Generator<Uint8Array> {
  for (let at = 0; at < source.length; at += BLOCK_BYTES) yield source.read(at, BLOCK_BYTES);
}

export function sourceOf(bytes: Uint8Array): ByteSource {
  return { length: bytes.length, read: (start, length) => bytes.subarray(start, start + length) };
}

/** Results of this many bytes of JSON, or fewer, are always objects. */
export const LEAST_ENCODED_BYTES = 256 * 1024;

/** Stands in the server for large `results`, which stay the JSON that the parser wrote. */
export class EncodedJson {
  readonly [key: string]: unknown;
  readonly bytes: HeldBytes;

  constructor(bytes: HeldBytes) {
    this.bytes = bytes;
  }

  toJSON(): unknown {
    return JSON.parse(new TextDecoder().decode(this.bytes.read(0, this.bytes.length)));
  }
}
