import { Lines } from "../../core/lines.ts";
import { parseJson } from "../../output/parse/json.ts";

/** A message has to be held whole to be parsed, so its size is bounded apart from `max_bytes`. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
export const TOO_LARGE = "the server sent a message of more than 64 MiB";

/** Splits a server's stream into lines, and throws as soon as one is too long. */
export function messageLines(): Lines {
  return new Lines({
    bytes: MAX_MESSAGE_BYTES,
    onLong() {
      throw new Error(TOO_LARGE);
    },
  });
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
