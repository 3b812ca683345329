import { COLUMNS } from "../../process/terminal_script.ts";

/** A cell with nothing in it: a space within a row, and no text at its end. */
const ERASED = "\uffff";
const blanked = (text: string): string => {
  let end = text.length;
  while (text[end - 1] === ERASED) end--;
  return text.slice(0, end).replaceAll(ERASED, " ");
};

const isLowSurrogate = (text: string, at: number): boolean =>
  (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** Where the first `count` characters of `text` end. */
function skip(text: string, count: number): number {
  let at = 0;
  for (let left = count; left > 0 && at < text.length; left--) {
    at += isLowSurrogate(text, at + 1) ? 2 : 1;
  }
  return at;
}

/** The row of a terminal that the cursor is in, which the program can still write over. */
export class Row {
  #before = "";
  #after = "";

  /** What lies past the cursor is left out, so that a prompt is seen over a longer progress bar. */
  get shown(): string {
    return blanked(this.#before || this.#after);
  }

  /** Writes at the cursor. Returns what this pushed out of reach, by filling the row. */
  write(text: string): string {
    if (this.#after) this.#after = this.#after.slice(skip(this.#after, [...text].length));
    this.#before += text;
    let full = 0;
    while (this.#before.length - full > COLUMNS) {
      full += isLowSurrogate(this.#before, full + COLUMNS) ? COLUMNS - 1 : COLUMNS;
    }
    const wrapped = this.#before.slice(0, full);
    this.#before = this.#before.slice(full);
    return blanked(wrapped);
  }

  /** Columns count from 0. */
  moveTo(column: number): void {
    const whole = this.#before + this.#after;
    const at = skip(whole, column);
    const gap = at < whole.length ? 0 : Math.min(column, COLUMNS) - [...whole].length;
    this.#before = whole.slice(0, at) + ERASED.repeat(Math.max(gap, 0));
    this.#after = whole.slice(at);
  }

  moveBy(columns: number): void {
    this.moveTo(Math.max([...this.#before].length + columns, 0));
  }

  /** As ECMA-48's EL: 0 erases from the cursor on, 1 up to it, and 2 both. */
  erase(mode: number): void {
    if (mode !== 1) this.#after = "";
    if (mode !== 0) this.#before = ERASED.repeat([...this.#before].length);
  }

  /** Returns the whole row, and starts an empty one. */
  end(): string {
    const whole = this.#before + this.#after;
    this.#before = this.#after = "";
    return blanked(whole);
  }
}
