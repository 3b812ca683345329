import { quoted } from "../core/text.ts";

const UTF8 = new TextDecoder();

function markedEncoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}

/** Structured text never holds NUL, so one in every other byte means UTF-16. */
function unmarkedUtf16([a, b, c, d]: Uint8Array): string | undefined {
  if (a && b === 0 && c && d === 0) return "utf-16le";
  return a === 0 && b && c === 0 && d ? "utf-16be" : undefined;
}

function declaredEncoding(bytes: Uint8Array): string | undefined {
  const start = UTF8.decode(bytes.subarray(0, 200));
  const name = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']/.exec(start)?.[1];
  // A declaration that could be read as ASCII is wrong if it claims to be UTF-16.
  return name === undefined || /^utf-?16/i.test(name) ? undefined : name;
}

function isKnown(encoding: string): boolean {
  try {
    return new TextDecoder(encoding).encoding !== "";
  } catch {
    return false;
  }
}

/** Output as text: by its byte order mark, else `charset`, else UTF-8. Bad bytes become U+FFFD. */
export function decodeOutput(bytes: Uint8Array, charset?: string): string {
  const encoding = markedEncoding(bytes) ?? charset;
  return (encoding && isKnown(encoding) ? new TextDecoder(encoding) : UTF8).decode(bytes);
}

/** Output as text for a parser. Throws where {@link decodeOutput} would lose a character. */
export function decodeStructured(
  bytes: Uint8Array,
  source: { charset: string | undefined; xml: boolean; truncated: boolean },
): string {
  const encoding = markedEncoding(bytes) ?? unmarkedUtf16(bytes.subarray(0, 4)) ??
    (source.charset || (source.xml && declaredEncoding(bytes)) || "utf-8");
  if (!isKnown(encoding)) throw new Error(`the encoding ${quoted(encoding)} is not supported`);
  try {
    // As a stream, the decoder holds back a character that the cut left incomplete.
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: source.truncated });
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lossy.slice(0, lossy.indexOf("\ufffd")).split("\n").length;
    throw new Error(
      `line ${line} is not valid ${encoding.toUpperCase()}; have the tool print UTF-8, ` +
        `or use format = "text"`,
    );
  }
}
