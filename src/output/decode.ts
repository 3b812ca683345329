/** Output as text. */
import { quoted } from "../core/text.ts";
import {
  declaredEncoding,
  decodeAs,
  knownEncoding,
  markedEncoding,
  unmarkedUtf16,
} from "./encodings.ts";
import { mediaTypeOf } from "./media_type.ts";

/** Bytes, with the encoding that the manifest or the sender gave for them. */
export interface Encoded {
  readonly bytes: Uint8Array;
  readonly charset: string | undefined;
  readonly truncated: boolean;
}

const CHUNK_BYTES = 64 * 1024;
const LINE_FEED = 0x0a;
const UTF8 = new TextDecoder();

function binaryKind(bytes: Uint8Array, text: string, isValid: boolean): string | undefined {
  // One NUL between names is how programs list files, so valid text needs a run of them.
  const hasNul = text.slice(0, 8192).includes(isValid ? "\0\0\0" : "\0");
  return mediaTypeOf(bytes) ?? (hasNul ? "data" : undefined);
}

function strictly(encoding: string, { bytes, truncated }: Encoded): string | undefined {
  // Lenient decoding is much the quicker, and was exact if it replaced nothing.
  const quick = encoding === "utf-8" && !truncated ? UTF8.decode(bytes) : undefined;
  if (quick?.includes("\ufffd") === false) return quick;
  try {
    return decodeAs(encoding, bytes, true, truncated);
  } catch {
    return undefined;
  }
}

function replaced(encoding: string): string {
  return `Some bytes of the output are not valid ${encoding.toUpperCase()}, and U+FFFD stands ` +
    'for them. In [output], name the encoding, or use format = "binary" if it is not text.';
}

/** Text for `raw_output`, in which bad bytes become U+FFFD, and what a caller should know of it. */
export function decodeText(source: Encoded): { text: string; warning: string | undefined } {
  const { bytes, charset } = source;
  const given = markedEncoding(bytes) ?? (charset && knownEncoding(charset));
  let encoding = given || "utf-8";
  let exact = strictly(encoding, source);
  // Text that is valid UTF-8 is that, whatever it says: a program may have converted the page.
  if (!given && (exact === undefined || exact.includes("\x1b$B"))) {
    encoding = knownEncoding(declaredEncoding(bytes, true) ?? "") ?? encoding;
    exact = strictly(encoding, source);
  }
  const text = exact ?? decodeAs(encoding, bytes, false, source.truncated);
  const kind = binaryKind(bytes, text, exact !== undefined);
  const warning = kind
    ? `The output is binary (${kind}), so raw_output is not an exact copy of it. ` +
      'With format = "binary" in [output], the result is a file of its exact bytes.'
    : exact === undefined
    ? replaced(encoding)
    : undefined;
  return { text, warning };
}

/** {@link decodeText}, where nothing needs to be said of bad bytes. */
export function decodeOutput(bytes: Uint8Array, charset?: string): string {
  return bytes.length === 0 ? "" : decodeText({ bytes, charset, truncated: false }).text;
}

/** XML may declare its encoding, and verbatim text may hold NUL. */
type Kind = "xml" | "verbatim" | "other";

function structuredEncoding({ bytes, charset }: Encoded, kind: Kind): string {
  const label = markedEncoding(bytes) ?? (kind === "verbatim" ? undefined : unmarkedUtf16(bytes)) ??
    (charset || (kind === "xml" && declaredEncoding(bytes, false)) || "utf-8");
  const encoding = knownEncoding(label);
  if (encoding) return encoding;
  throw new Error(`the encoding ${quoted(label)} is not supported; set encoding in [output]`);
}

function notValid(encoding: string, bytes: Uint8Array): never {
  const lossy = decodeAs(encoding, bytes, false);
  const line = lossy.slice(0, lossy.indexOf("\ufffd")).split("\n").length;
  throw new Error(
    `line ${line} is not valid ${encoding.toUpperCase()}; name the tool's encoding in [output], ` +
      `as in encoding = "windows-1252", or set invalid_bytes = "replace"`,
  );
}

/** Given if bad bytes may become U+FFFD, to be told when they do. */
type OnReplaced = ((warning: string) => void) | undefined;

/** Text for a parser. Without `warn`, throws where {@link decodeText} would lose a character. */
export function decodeStructured(source: Encoded, kind: Kind, warn: OnReplaced): string {
  const encoding = structuredEncoding(source, kind);
  const exact = strictly(encoding, source);
  if (exact !== undefined) return exact;
  if (!warn) notValid(encoding, source.bytes);
  warn(replaced(encoding));
  return decodeAs(encoding, source.bytes, false, source.truncated);
}

/** {@link decodeStructured} in chunks that end at line ends. UTF-8 is never held whole. */
export function* decodeChunks(
  source: Encoded,
  clean: (text: string) => string,
  warn: OnReplaced,
): Generator<string> {
  const { bytes, truncated } = source;
  if (structuredEncoding(source, "other") !== "utf-8") {
    // Cleaned whole, since a secret of several lines could not be found in such bytes.
    const text = clean(decodeStructured(source, "other", warn));
    for (let start = 0, end; start < text.length; start = end) {
      yield text.slice(start, end = text.indexOf("\n", start + CHUNK_BYTES) + 1 || text.length);
    }
    return;
  }
  for (let start = markedEncoding(bytes) ? 3 : 0, end; start < bytes.length; start = end) {
    end = bytes.indexOf(LINE_FEED, start + CHUNK_BYTES) + 1 || bytes.length;
    const [chunk, stream] = [bytes.subarray(start, end), truncated && end === bytes.length];
    const decode = (fatal: boolean): string =>
      new TextDecoder("utf-8", { fatal, ignoreBOM: true }).decode(chunk, { stream });
    const text = decode(false);
    try {
      if (text.includes("\ufffd")) decode(true);
    } catch {
      if (!warn) notValid("utf-8", bytes.subarray(0, end));
      warn(replaced("utf-8"));
    }
    yield clean(text);
  }
}
