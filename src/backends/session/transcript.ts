/** Enough to hold a prompt, the echo of a sentinel and the sentinel's own output. */
const WINDOW = 16_384;

/** What a program printed after one line of input: its start and its end, in bounded memory. */
export class Transcript {
  readonly #capacity: number;
  #head = "";
  #tail = "";
  #settled = 0;
  #open = "";

  /** `capacity` counts UTF-16 units, of which no text has more than it has bytes. */
  constructor(capacity: number) {
    this.#capacity = capacity + WINDOW;
  }

  /** `open` follows `text` until the next call, since the program may yet write over it. */
  add(text: string, open = ""): void {
    this.#head += text.slice(0, this.#capacity - this.#head.length);
    this.#tail = this.#tail.slice(-WINDOW) + text;
    this.#settled += text.length;
    this.#open = open;
  }

  /** The latest text. */
  get window(): string {
    return this.#tail + this.#open;
  }

  get length(): number {
    return this.#settled + this.#open.length;
  }

  /** Where `window` starts in the whole text. */
  get windowStart(): number {
    return this.length - this.window.length;
  }

  /** The last line, which has not been terminated. */
  get lastLine(): string {
    return this.window.slice(this.window.lastIndexOf("\n") + 1);
  }

  /** The text before `end`. If not all of it was kept, what is returned exceeds the capacity. */
  upTo(end: number): string {
    return (this.#head + this.#open).slice(0, Math.min(end, this.#capacity));
  }
}
