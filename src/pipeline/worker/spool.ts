import { concatBytes } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { HeldBytes } from "../../output/encoded.ts";
import { type OpenFile, SystemError } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { sep } from "../../platform/path.ts";

const MOST_IN_MEMORY = 2 * 1024 * 1024;

/** Closes the file of a spool that was dropped without being released. */
const dropped = new FinalizationRegistry<OpenFile>((file) => file.close());

/** A file with no name, so that nothing is left of it however the process ends. */
function namelessFile(): OpenFile {
  const path = `${platform.tempDir()}${sep}toolclad-result-${platform.randomHex(16)}`;
  platform.files.create(path, "");
  try {
    return platform.files.open(path, "append");
  } finally {
    platform.files.remove(path);
  }
}

/** Bytes that are written once and then read in parts. Large ones go to disk, if it takes them. */
export class Spool implements HeldBytes {
  length = 0;
  #chunks: Uint8Array[] = [];
  #file: OpenFile | undefined;
  #mayUseDisk: boolean;
  #released = false;

  constructor(mayUseDisk = true) {
    this.#mayUseDisk = mayUseDisk;
  }

  get onDisk(): boolean {
    return this.#file !== undefined;
  }

  /** Keeps a copy of the chunk. */
  append(chunk: Uint8Array): void {
    const isLarge = this.#mayUseDisk && this.length + chunk.length > MOST_IN_MEMORY;
    if (!isLarge || !this.#write(chunk)) this.#chunks.push(chunk.slice());
    this.length += chunk.length;
  }

  read(start: number, length: number): Uint8Array {
    // The number of a closed descriptor may by now be another file's.
    if (this.#released) throw new ToolCladError("not_found", "the result has expired");
    const count = Math.max(0, Math.min(length, this.length - start));
    if (this.#file) return this.#file.read(start, count);
    if (this.#chunks.length !== 1) this.#chunks = [concatBytes(this.#chunks)];
    return this.#chunks[0]!.subarray(start, start + count);
  }

  release(): void {
    this.#released = true;
    this.#chunks = [];
    this.#close();
  }

  #close(): void {
    dropped.unregister(this);
    this.#file?.close();
    this.#file = undefined;
  }

  #write(chunk: Uint8Array): boolean {
    try {
      if (!this.#file) {
        dropped.register(this, this.#file = namelessFile(), this);
        this.#file.append(concatBytes(this.#chunks));
        this.#chunks = [];
      }
      this.#file.append(chunk);
      return true;
    } catch (thrown) {
      if (!(thrown instanceof SystemError)) throw thrown;
      // A full disk gets its space back, since other calls need it for their evidence.
      if (this.#file && this.#chunks.length === 0) this.#chunks = [this.#file.read(0, this.length)];
      this.#close();
      return this.#mayUseDisk = false;
    }
  }
}
