/** The names in an ssh configuration. What they mean is left to ssh, which reads it at each login. */
import { globPattern } from "../../core/glob.ts";
import { SSH_WORDS } from "../../hosts/check.ts";
import { platform } from "../../platform/mod.ts";
import { join, resolve } from "../../platform/path.ts";
import { readTextFile } from "../../project/files.ts";
import { type FoundHosts, splitWords, unreadable } from "./found.ts";

const ownFolder = (): string => join(platform.env("HOME") ?? "/", ".ssh");

/** The files that an `Include` names. As in ssh, a relative one is found from `~/.ssh`. */
function includedBy(pattern: string): string[] {
  const path = resolve(ownFolder(), pattern.replace(/^~\//, "../"));
  return path.split("/").slice(1).reduce((dirs, part) =>
    dirs.flatMap((dir) => {
      if (!/[*?]/.test(part)) return [join(dir, part)];
      if (platform.files.stat(dir)?.kind !== "dir") return [];
      return platform.files.list(dir).map(({ name }) => name).sort()
        .filter((name) => !name.startsWith(".") && globPattern(part).test(name))
        .map((name) => join(dir, name));
    }), ["/"]).filter((file) => platform.files.stat(file)?.kind === "file");
}

function* namesIn(file: string, seen: Set<string>): Generator<string> {
  if (seen.has(file)) return;
  seen.add(file);
  for (const [index, line] of readTextFile(file, "invalid_config").split(/\r\n?|\n/).entries()) {
    const [, keyword, rest] = /^\s*(host|include)(?:\s*=|\s)(.*)/i.exec(line) ?? [];
    if (keyword === undefined) continue;
    const words = splitWords(rest!);
    if (!words) throw unreadable(file, "a quote is not closed", index + 1);
    if (keyword.toLowerCase() === "host") yield* words.filter((word) => !/[*?!]/.test(word));
    else for (const inner of words.flatMap(includedBy)) yield* namesIn(inner, seen);
  }
}

export function sshConfigHosts(file: string): FoundHosts {
  const names = [...new Set(namesIn(file, new Set()))];
  const isName = (name: string): boolean => SSH_WORDS.address[0].test(name);
  return {
    hosts: new Map(names.filter(isName).map((name) => [name, { address: name }])),
    groups: new Map(),
    skipped: names.filter((name) => !isName(name))
      .map((source) => ({ source, reason: "it is not a name that toolclad hands to ssh" })),
    notes: [],
    ...file !== join(ownFolder(), "config") && { sshConfig: file },
  };
}
