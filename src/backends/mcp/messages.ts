import { Lines } from "../../core/lines.ts";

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
