// deno-lint-ignore-file no-control-regex
import { stripEscapes } from "../../output/escapes.ts";
import { Row } from "./row.ts";

/** An escape sequence that the next chunk may complete. */
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\r\n]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 2048;
/** What ends a row, or moves or erases within it. */
const CONTROL = /(\r?\n|\r+|\x08+|\x1b\[\d{0,5}[CDGK])/;

/** Turns a terminal's bytes into the lines that it would show, however they are chunked. */
export class PlainText {
  readonly #decoder = new TextDecoder();
  readonly #row = new Row();
  #held = "";

  /** The last row, which may yet change. */
  get open(): string {
    return this.#row.shown;
  }

  /** Returns the text that can no longer change. */
  decode(chunk: Uint8Array): string {
    const raw = this.#held + this.#decoder.decode(chunk, { stream: true });
    this.#held = UNFINISHED.exec(raw.slice(-LONGEST_SEQUENCE))?.[0] ?? "";
    // Piece by piece, so that a sequence which never ends cannot swallow the prompt.
    return raw.slice(0, raw.length - this.#held.length).split(CONTROL)
      .map((piece, index) => index % 2 ? this.#obey(piece) : this.#row.write(stripEscapes(piece)))
      .join("");
  }

  /** Makes the last row final and returns it. With the echo off, Enter would not leave it. */
  settle(): string {
    const { open } = this;
    this.#row.end();
    return open;
  }

  #obey(control: string): string {
    const row = this.#row;
    const kind = control.at(-1);
    if (kind === "\n") return `${row.end()}\n`;
    const count = parseInt(control.slice(2)) || 0;
    if (kind === "\r") row.moveTo(0);
    else if (kind === "\b") row.moveBy(-control.length);
    else if (kind === "K") row.erase(count);
    else if (kind === "G") row.moveTo(Math.max(count - 1, 0));
    else row.moveBy((kind === "C" ? 1 : -1) * (count || 1));
    return "";
  }
}
