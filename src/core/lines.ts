/** The two ends of a line that was too long to keep. */
export interface LongLine {
  readonly head: string;
  readonly tail: string;
}

export interface LineLimit<Long> {
  readonly bytes: number;
  /** Gives what stands in for a longer line, or throws. It is called before that line has ended. */
  onLong(ends: LongLine): Long;
}

const LINE_FEED = 0x0a;
const END_CHARACTERS = 200;

/** Splits a stream of UTF-8 into lines, each ended by the byte `terminator`. */
export class Lines<Long = never> {
  readonly #decoder = new TextDecoder();
  readonly #limit: LineLimit<Long> | undefined;
  readonly #terminator: number;
  #open = "";
  #openBytes = 0;

  constructor(limit?: LineLimit<Long>, terminator = LINE_FEED) {
    this.#limit = limit;
    this.#terminator = terminator;
  }

  /** The lines that this chunk completes, without their terminators. */
  add(chunk: Uint8Array): (string | Long)[] {
    const lines: (string | Long)[] = [];
    for (let start = 0; start < chunk.length;) {
      const feed = chunk.indexOf(this.#terminator, start);
      const end = feed < 0 ? chunk.length : feed;
      const line = this.#extend(chunk.subarray(start, end), feed < 0);
      if (feed < 0) break;
      lines.push(line);
      [this.#open, this.#openBytes, start] = ["", 0, end + 1];
    }
    return lines;
  }

  /** What follows the last terminator. */
  rest(): string {
    return this.#open + this.#decoder.decode();
  }

  #extend(piece: Uint8Array, stream: boolean): string | Long {
    const line = this.#open += this.#decoder.decode(piece, { stream });
    this.#openBytes += piece.length;
    if (!this.#limit || this.#openBytes <= this.#limit.bytes) return line;
    const ends = { head: line.slice(0, END_CHARACTERS), tail: line.slice(-END_CHARACTERS) };
    this.#open = ends.head + ends.tail;
    return this.#limit.onLong(ends);
  }
}
