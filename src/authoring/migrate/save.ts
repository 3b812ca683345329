/** Writes a file's new text back the way that it was saved. */
import { sameBytes, utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { basename, dirname, join } from "../../platform/path.ts";

type Encoder = (text: string) => Uint8Array;

const utf16 = (littleEndian: boolean): Encoder => (text) => {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let at = 0; at < text.length; at++) {
    view.setUint16(at * 2, text.charCodeAt(at), littleEndian);
  }
  return new Uint8Array(view.buffer);
};
const ENCODERS = [utf8, utf16(true), utf16(false)]
  .flatMap((encode): Encoder[] => [encode, (text) => encode(`\ufeff${text}`)]);

/** Replaces the file, or the one that it links to, in one step. Its mode and encoding are kept. */
export async function saveOver(
  old: { readonly file: string; readonly text: string; readonly bytes: Uint8Array },
  text: string,
): Promise<void> {
  const { files } = platform;
  const encode = ENCODERS.find((candidate) => sameBytes(candidate(old.text), old.bytes))!;
  const target = files.realPath(old.file);
  const draft = join(dirname(target), `.${basename(target)}.${platform.randomHex(6)}.tmp`);
  try {
    files.create(draft, encode(text));
    const opened = files.open(draft, "append");
    await opened.sync().finally(() => opened.close());
    const mode = files.stat(target)?.mode;
    if (mode !== undefined) files.chmod(draft, mode & 0o7777);
    if (!sameBytes(files.read(target), old.bytes)) {
      throw new ToolCladError("io_error", `${visible(old.file)} changed meanwhile; run this again`);
    }
    files.rename(draft, target);
  } finally {
    await files.removeTree(draft);
  }
}
