import { Lines } from "../../core/lines.ts";

/** A page decides how long a message is, so there has to be a limit. */
const LONGEST_MESSAGE = 128 * 1024 * 1024;

/** Splits the bytes from Chromium's pipe into messages, each of which ends with a NUL. */
export function messageReader(
  onMessage: (message: string) => void,
  onOverflow: () => void,
): (chunk: Uint8Array) => void {
  let overflowed = false;
  const messages = new Lines({ bytes: LONGEST_MESSAGE, onLong: () => void (overflowed = true) }, 0);
  return (chunk) => {
    if (overflowed) return;
    for (const message of messages.add(chunk)) {
      // A task each: the library expects promises to have run between one message and the next.
      if (message !== undefined) setTimeout(() => onMessage(message), 0);
    }
    if (overflowed) onOverflow();
  };
}
