/** Keeps very large arguments out of the ledger, which is read whole and shipped line by line. */
import { utf8 } from "../core/encoding.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import type { IntentEntry } from "./entries.ts";

/** As JSON. Twice what an argument may be unless its manifest says otherwise. */
const LARGE_CHARACTERS = 65_536;
const COMMAND_START = 1024;
const FILE_VERSION = 1;

/** The intent to record. If it had large arguments, their file has been written. */
export function withoutLargeArgs(root: string, entry: IntentEntry): IntentEntry {
  const large = Object.entries(entry.args)
    .map(([name, value]) => ({ name, value, json: JSON.stringify(value) ?? "" }))
    .filter(({ json }) => json.length > LARGE_CHARACTERS);
  if (large.length === 0) return entry;
  const { command, scan_id } = entry;
  const args = Object.fromEntries(large.map(({ name, value }) => [name, value]));
  const content = utf8(JSON.stringify({ args_version: FILE_VERSION, args, command }));
  // Not inside the output's folder, where the tool may write.
  const args_path = `${scan_id}.args.json`;
  const hashOf = (data: string | Uint8Array): string =>
    `sha256:${platform.nodeCrypto().createHash("sha256").update(data).digest("hex")}`;
  const hashes = large.map((
    { name, value, json },
  ) => [name, hashOf(typeof value === "string" ? value : json)]);
  try {
    platform.files.create(join(root, args_path), content);
  } catch (thrown) {
    if (platform.files.lstat(join(root, args_path))) platform.files.remove(join(root, args_path));
    throw thrown;
  }
  return {
    ...entry,
    args: Object.fromEntries(
      Object.entries(entry.args).filter(([name]) => !Object.hasOwn(args, name)),
    ),
    large_args: Object.fromEntries(hashes),
    command: command.length > LARGE_CHARACTERS ? `${command.slice(0, COMMAND_START)}...` : command,
    args_path,
    args_hash: hashOf(content),
  };
}
