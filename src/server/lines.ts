/** A line that was too long to keep. Its two ends are enough to find a request's id. */
export interface LongLine {
  readonly head: string;
  readonly tail: string;
}

const END_CHARACTERS = 200;

/** Gives a function that takes chunks of a stream and returns the lines that each completes. */
export function splitLines(mostBytes: number): (chunk: Uint8Array) => (string | LongLine)[] {
  const decoder = new TextDecoder();
  let line = "";
  let bytes = 0;
  return (chunk) => {
    const lines: (string | LongLine)[] = [];
    for (let start = 0; start < chunk.length;) {
      const feed = chunk.indexOf(0x0a, start);
      const end = feed < 0 ? chunk.length : feed;
      line += decoder.decode(chunk.subarray(start, end), { stream: feed < 0 });
      bytes += end - start;
      start = end + 1;
      const long = bytes > mostBytes &&
        { head: line.slice(0, END_CHARACTERS), tail: line.slice(-END_CHARACTERS) };
      if (long) line = long.head + long.tail;
      if (feed < 0) break;
      lines.push(long || line);
      [line, bytes] = ["", 0];
    }
    return lines;
  };
}
