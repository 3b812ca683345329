import { stripEscapes } from "../../output/escapes.ts";

/** An escape sequence that the next chunk may complete. */
// deno-lint-ignore no-control-regex
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\r\n]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 2048;

/** Turns a terminal's bytes into plain lines, with the same result however they are chunked. */
export class PlainText {
  readonly #decoder = new TextDecoder();
  #held = "";
  #atLineStart = true;
  /** Whether the last line was ended by a carriage return. */
  #returned = false;

  decode(chunk: Uint8Array): string {
    const raw = this.#held + this.#decoder.decode(chunk, { stream: true });
    this.#held = UNFINISHED.exec(raw.slice(-LONGEST_SEQUENCE))?.[0] ?? "";
    const whole = raw.slice(0, raw.length - this.#held.length);
    // Line by line, so that a sequence which never ends cannot swallow the prompt.
    const stripped = whole.replace(/[^\r\n]+/g, (line) => stripEscapes(line));
    return this.#endLines(stripped);
  }

  /** A carriage return ends a line that has text in it; a line feed after it adds nothing. */
  #endLines(text: string): string {
    return text.replace(/\r+|\n|[^\r\n]+/g, (part) => {
      const [wasAtStart, wasReturned] = [this.#atLineStart, this.#returned];
      this.#atLineStart = part[0] === "\r" || part === "\n";
      this.#returned = part[0] === "\r" && (wasReturned || !wasAtStart);
      if (part[0] === "\r") return wasAtStart ? "" : "\n";
      return part === "\n" && wasReturned ? "" : part;
    });
  }
}
