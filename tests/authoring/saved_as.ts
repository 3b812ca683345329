import { Buffer } from "node:buffer";

const utf8 = (text: string) => new TextEncoder().encode(text);
const utf16le = (text: string) => new Uint8Array(Buffer.from(text, "utf16le"));
const utf16be = (text: string) => new Uint8Array(Buffer.from(text, "utf16le").swap16());
const crlf = (text: string) => text.replaceAll("\n", "\r\n");

/** The ways that editors save the same text. */
export const SAVED_AS: Record<string, (text: string) => Uint8Array> = {
  "UTF-8": utf8,
  "UTF-8 with a mark": (text) => utf8(`\ufeff${text}`),
  "CRLF": (text) => utf8(crlf(text)),
  "CR": (text) => utf8(text.replaceAll("\n", "\r")),
  "UTF-16 from Windows": (text) => utf16le(`\ufeff${crlf(text)}`),
  "UTF-16LE without a mark": utf16le,
  "UTF-16BE with a mark": (text) => utf16be(`\ufeff${text}`),
};

export const latin1 = (text: string) => new Uint8Array(Buffer.from(text, "latin1"));
