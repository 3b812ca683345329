/** What a secret looks like inside Base64, wherever in the encoded data it begins. */

/** A shorter secret would turn up by chance in any large piece of Base64. */
const LEAST_BYTES = 6;

export interface Base64Form {
  /** The characters that the secret alone decides. */
  readonly core: string;
  /** Whether the character before them, and the one after, also hold some of its bits. */
  readonly before: boolean;
  readonly after: boolean;
}

/** For each of the three places in a group, in both alphabets. `bytes` has a character a byte. */
export function base64Forms(bytes: string): Base64Form[] {
  if (bytes.length < LEAST_BYTES) return [];
  return [0, 1, 2].flatMap((offset) => {
    const shifted = "\0".repeat(offset) + bytes;
    const [start, end] = [offset * 4 / 3, shifted.length * 4 / 3];
    const standard = btoa(shifted).slice(Math.ceil(start), Math.floor(end));
    const urlSafe = standard.replaceAll("+", "-").replaceAll("/", "_");
    const edges = { before: offset > 0, after: !Number.isInteger(end) };
    return [...new Set([standard, urlSafe])].map((core) => ({ core, ...edges }));
  });
}
