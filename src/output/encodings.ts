/** Which encoding some bytes are in, and decoders that give the same text on every runtime. */

const UTF8 = new TextDecoder();

/** What databases and Windows call encodings that the web knows by another name. */
const ALIASES: readonly [RegExp, string][] = [
  [/^(?:utf-?8(?:mb[34]|-sig)?|cp65001)$/, "utf-8"],
  [/^(?:win|cp-?)(125\d)$/, "windows-$1"],
  [/^latin-(\d)$/, "latin$1"],
  [/^cp932$/, "shift_jis"],
  [/^cp936$/, "gbk"],
  [/^cp949$/, "euc-kr"],
];

/** Windows-1252's characters for 0x80 to 0x9F, which some versions of Node leave as controls. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** The standard name of an encoding, if it can be decoded. */
export function knownEncoding(label: string): string | undefined {
  const name = ALIASES.reduce(
    (name, [alias, standard]) => name.replace(alias, standard),
    label.trim().toLowerCase(),
  );
  try {
    return name === "utf-8" ? name : new TextDecoder(name).encoding;
  } catch {
    return undefined;
  }
}

/** With `cut`, a character that is incomplete at the end is dropped. `fatal` throws on bad bytes. */
export function decodeAs(encoding: string, bytes: Uint8Array, fatal: boolean, cut = false): string {
  // As a stream, Node also keeps off the shortcut that reads Windows-1252 as Latin-1.
  const isWindows = encoding === "windows-1252";
  const text = new TextDecoder(encoding, { fatal }).decode(bytes, { stream: cut || isWindows });
  return isWindows
    ? text.replace(/[\x80-\x9f]/g, (c) => WINDOWS_1252[c.charCodeAt(0) - 128]!)
    : text;
}

export function markedEncoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}

/** Structured text never holds NUL, so one in every other byte means UTF-16. */
export function unmarkedUtf16(bytes: Uint8Array): string | undefined {
  const [a, b, c, d] = bytes.subarray(0, 4);
  if (a && b === 0 && c && d === 0) return "utf-16le";
  return a === 0 && b && c === 0 && d ? "utf-16be" : undefined;
}

const XML_DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']/;
const META_CHARSET = /<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w:.-]+)/i;
/** A page should name its encoding within 1 KiB, but many do so later. */
const HEAD_BYTES = 4096;

/** What an XML declaration, or with `html` a `<meta>` element too, says of its own document. */
export function declaredEncoding(bytes: Uint8Array, html: boolean): string | undefined {
  const head = UTF8.decode(bytes.subarray(0, HEAD_BYTES));
  const name = XML_DECLARATION.exec(head)?.[1] ??
    (html ? META_CHARSET.exec(head.replace(/<!--[^]*?(?:-->|$)/g, ""))?.[1] : undefined);
  // A declaration that could be read as ASCII is wrong if it claims to be UTF-16.
  return name === undefined || /^utf-?16/i.test(name) ? undefined : name;
}
