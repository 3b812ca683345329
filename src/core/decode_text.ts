import type { ErrorCode } from "./errors.ts";
import { refusal } from "./problems.ts";

function encodingOf([first, second]: Uint8Array): string {
  // Without a mark, UTF-16 shows in the zero byte beside the first ASCII character.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

/** The text of a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(
  bytes: Uint8Array,
  file: string,
  code: ErrorCode = "invalid_config",
): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split("\n");
    throw refusal(code, [{
      message: encoding === "utf-8"
        ? "the file is not UTF-8; it looks like Latin-1 or Windows-1252"
        : "the file starts as UTF-16 but is not valid UTF-16",
      help: "save it again with the encoding UTF-8",
      file,
      line: lines.findIndex((line) => line.includes("\ufffd")) + 1,
    }]);
  }
}
