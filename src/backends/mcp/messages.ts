import { parseJson } from "../../core/output/json.ts";

/** A message has to be held whole to be parsed, so its size is bounded apart from `max_bytes`. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
export const TOO_LARGE = "the server sent a message of more than 64 MiB";

/** Splits a stream of bytes into lines of bounded size. */
export class Lines {
  readonly #decoder = new TextDecoder();
  #open = "";
  #openBytes = 0;

  /** The lines that this chunk completes, without their line feeds. Throws if one is too long. */
  add(chunk: Uint8Array): string[] {
    const [first, ...rest] = this.#decoder.decode(chunk, { stream: true }).split("\n");
    this.#openBytes += chunk.length;
    if (this.#openBytes > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
    const lines = [this.#open + first, ...rest];
    this.#open = lines.pop()!;
    if (rest.length > 0) this.#openBytes = chunk.length - chunk.lastIndexOf(0x0a) - 1;
    return lines;
  }

  /** What follows the last line feed. */
  rest(): string {
    return this.#open + this.#decoder.decode();
  }
}

/** Quotes the integers past 2^53 in a message, which the client would round. */
export function withExactIntegers(json: string): string {
  try {
    return /\d{16}/.test(json) ? JSON.stringify(parseJson(json, { truncated: false })) : json;
  } catch {
    // The client says what is wrong with it.
    return json;
  }
}
