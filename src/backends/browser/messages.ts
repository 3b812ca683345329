/** A page decides how long a message is, so there has to be a limit. */
const LONGEST_MESSAGE = 128 * 1024 * 1024;

/** Splits the bytes from Chromium's pipe into messages, each of which ends with a NUL. */
export function messageReader(
  onMessage: (message: string) => void,
  onOverflow: () => void,
): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let pending: string | undefined = "";
  return (chunk) => {
    if (pending === undefined) return;
    const parts = decoder.decode(chunk, { stream: true }).split("\0");
    parts[0] = pending + parts[0];
    pending = parts.pop()!;
    // A task each: the library expects promises to have run between one message and the next.
    for (const message of parts) setTimeout(() => onMessage(message), 0);
    if (pending.length <= LONGEST_MESSAGE) return;
    pending = undefined;
    onOverflow();
  };
}
