/** Changes the token file in place, so that it keeps its owner, its mode and its comments. */
import { utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { stringifyToml } from "../../core/toml/library.ts";
import { platform } from "../../platform/mod.ts";
import { readOperatorFile } from "../../project/files.ts";
import { type Callers, digestOf, parseTokens, readTokenFile } from "./tokens.ts";

/** A token, by what tells it from others and gives nothing of it away. */
export interface TokenEntry {
  readonly id: string;
  readonly caller: string;
}

const ID_LENGTH = 12;
const entryOf = ([digest, caller]: [string, string]): TokenEntry => ({
  id: digest.slice(0, ID_LENGTH),
  caller,
});

export function listTokens(file: string): TokenEntry[] {
  return [...readTokenFile(file)].map(entryOf);
}

function holdsExactly(text: string, file: string, wanted: Callers): boolean {
  try {
    const found = parseTokens(text, file);
    return found.size === wanted.size &&
      [...wanted].every(([key, name]) => found.get(key) === name);
  } catch {
    return false;
  }
}

/** Writes the edited text, or a fresh one if the file's form defeated the edit. */
function save(file: string, edited: string, wanted: Callers): void {
  const tokens = Object.fromEntries(
    [...wanted].map(([digest, name]) => [`sha256:${digest}`, name]),
  );
  const text = holdsExactly(edited, file, wanted)
    ? edited
    : `${stringifyToml({ version: 1, tokens })}\n`;
  const [before, after] = [platform.files.read(file), utf8(text)];
  const grows = before.every((byte, index) => byte === after[index]);
  const open = platform.files.open(file, "append");
  try {
    if (!grows) open.truncate(0);
    open.append(grows ? after.subarray(before.length) : after);
  } finally {
    open.close();
  }
}

export function addToken(file: string, caller: string): TokenEntry & { token: string } {
  if (!platform.files.lstat(file)) platform.files.create(file, "version = 1\n\n[tokens]\n");
  const text = readOperatorFile(file, { walked: false });
  const token = platform.randomHex(32);
  const entry: [string, string] = [platform.sha256(token), caller];
  const wanted = new Map([...parseTokens(text, file), entry]);
  const line = stringifyToml({ [`sha256:${entry[0]}`]: caller }).trimEnd();
  save(file, `${text}${text.endsWith("\n") ? "" : "\n"}${line}\n`, wanted);
  return { ...entryOf(entry), token };
}

/** Removes the token with this id, or every token of the caller with this name. */
export function removeTokens(file: string, which: string): TokenEntry[] {
  const text = readOperatorFile(file, { walked: false });
  const all = [...parseTokens(text, file)];
  const gone = new Map(all.filter((entry) => Object.values(entryOf(entry)).includes(which)));
  if (gone.size === 0) {
    const message = `no token has the caller or the id ${
      quoted(which)
    }; toolclad token list shows them`;
    throw new ToolCladError("not_found", message);
  }
  const kept = text.split("\n").filter((line) => {
    const key = /^\s*["']?([^\s"'=]+)["']?\s*=/.exec(line)?.[1];
    return key === undefined || !gone.has(digestOf(key));
  });
  save(file, kept.join("\n"), new Map(all.filter(([digest]) => !gone.has(digest))));
  return [...gone].map(entryOf);
}
