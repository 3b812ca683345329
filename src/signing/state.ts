/** What is remembered between runs: pinned keys, and the versions that were accepted. */
import { platform } from "../platform/mod.ts";
import { dirname, join } from "../platform/path.ts";
import { readOperatorFile } from "../project/files.ts";
import { stateDir } from "../project/state.ts";
import { signatureError } from "./failure.ts";
import { type Fields, parseFields, storedJson } from "./json.ts";

export function stateFile(folder: "pins" | "chains", name: string): string {
  const dir = stateDir();
  if (dir) return join(dir, folder, `${name}.json`);
  const message = `there is no folder in which to keep ${folder}`;
  throw signatureError({ message, help: "set XDG_STATE_HOME or HOME" });
}

/** A broken record refuses: taking it for a missing one would trust the next comer. */
export function readState(file: string): Fields | undefined {
  if (!platform.files.lstat(file)) return undefined;
  return parseFields(readOperatorFile(file, { walked: false }), file).requireVersion("the record");
}

/** A reader sees the old file or the new one, never a part. */
export function replaceFile(file: string, text: string, mode: number): void {
  const draft = join(dirname(file), `.toolclad-${platform.randomHex(8)}.tmp`);
  platform.files.create(draft, text, mode);
  try {
    platform.files.rename(draft, file);
  } catch (thrown) {
    platform.files.remove(draft);
    throw thrown;
  }
}

export function writeState(file: string, record: object): void {
  platform.files.makeDir(dirname(file), { recursive: true });
  replaceFile(file, storedJson({ version: 1, ...record }), 0o600);
}
