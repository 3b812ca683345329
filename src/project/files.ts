import { decodeText } from "../core/decode_text.ts";
import { type ErrorCode, ToolCladError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { visible } from "../core/text.ts";
import type { Source } from "../core/toml/source.ts";
import { type FileInfo, SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";

/** Reads a text file of bounded size. `vet` sees its owner and mode first. */
export function readSource(
  file: string,
  code: ErrorCode,
  vet?: (info: FileInfo) => void,
): Source & { file: string; bytes: Uint8Array } {
  const refuse = (why: string, as = code): never => {
    throw new ToolCladError(as, `cannot read ${visible(file)}: ${why}`);
  };
  try {
    const info = platform.files.stat(file);
    if (!info) return refuse("no such file", code === "invalid_manifest" ? "not_found" : code);
    if (info.kind !== "file") {
      refuse(info.kind === "dir" ? "it is a folder" : "it is not a regular file");
    }
    if (info.size > LIMITS.fileBytes) refuse(`it is over the limit of ${LIMITS.fileBytes} bytes`);
    vet?.(info);
    const bytes = platform.files.read(file);
    return { file, bytes, text: decodeText(bytes, file, code) };
  } catch (thrown) {
    if (thrown instanceof SystemError) refuse(thrown.message.replace(`: ${file}`, ""));
    throw thrown;
  }
}

export function readTextFile(file: string, code: ErrorCode): string {
  return readSource(file, code).text;
}

/** Reads a file of rules, unless someone other than the operator could have written it. */
export function readOperatorFile(file: string, { walked }: { walked: boolean }): string {
  return readSource(file, "invalid_config", ({ mode = 0, uid }) => {
    const refuse = (why: string): never => {
      throw new ToolCladError("invalid_config", `refusing ${visible(file)}: ${why}`);
    };
    if (mode & 0o002) refuse("it is world-writable; run chmod o-w on it");
    if (walked && uid !== undefined && uid !== 0 && uid !== platform.uid()) {
      refuse(`it was found by searching upward, and belongs to user ${uid}; chown it, or name it`);
    }
  }).text;
}
