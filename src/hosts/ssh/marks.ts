import { concatBytes, utf8 } from "../../core/encoding.ts";

/** Starts a mark. Text seldom holds it, so that the search for it is quick. */
export const MARK_START = "\x1e";

const START_BYTE = MARK_START.charCodeAt(0);
const LINE_FEED = 10;
const LONGEST_MARK = 200;

export interface MarkListener {
  /** The bytes are only lent. */
  data(bytes: Uint8Array): void;
  mark(words: string[]): void;
}

/**
 * Splits a stream into a program's bytes and the shell's own marks. A mark is a line that holds a
 * random word, which neither the program nor a login script has seen.
 */
export class MarkReader {
  readonly #prefix: Uint8Array;
  readonly #listener: MarkListener;
  /** The end of the last chunk, if it may be the start of a mark. */
  #held = new Uint8Array();

  constructor(nonce: string, listener: MarkListener) {
    this.#prefix = utf8(`${MARK_START}${nonce} `);
    this.#listener = listener;
  }

  #mayStartMark(bytes: Uint8Array, at: number): boolean {
    const length = Math.min(this.#prefix.length, bytes.length - at);
    for (let i = 1; i < length; i++) if (bytes[at + i] !== this.#prefix[i]) return false;
    return true;
  }

  push(chunk: Uint8Array): void {
    const bytes = this.#held.length > 0 ? concatBytes([this.#held, chunk]) : chunk;
    let [from, to] = [0, bytes.length];
    for (let at = bytes.indexOf(START_BYTE); at >= 0; at = bytes.indexOf(START_BYTE, at + 1)) {
      if (!this.#mayStartMark(bytes, at)) continue;
      const length = bytes.subarray(at, at + LONGEST_MARK).indexOf(LINE_FEED);
      if (length < 0 && bytes.length - at >= LONGEST_MARK) continue;
      if (length < 0) {
        to = at;
        break;
      }
      if (at > from) this.#listener.data(bytes.subarray(from, at));
      const text = String.fromCharCode(...bytes.subarray(at + this.#prefix.length, at + length));
      this.#listener.mark(text.split(" "));
      at += length;
      from = at + 1;
    }
    if (to > from) this.#listener.data(bytes.subarray(from, to));
    this.#held = bytes.slice(to);
  }
}
