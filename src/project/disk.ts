/** The two questions that the rules on paths ask of a file system. */
import { SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { dirname, isAbsolute, join, resolve, sep } from "../platform/path.ts";

export interface Disk {
  /** Where an absolute path leads, links followed, even if its end does not exist yet. */
  follow(path: string): string;
  /** `unknown` passes every check, for a host that has not been asked yet. */
  kindOf(
    path: string,
    followLast: boolean,
  ): "file" | "dir" | "symlink" | "other" | "unknown" | undefined;
}

const MOST_LINKS = 40;

/** Where a path leads from a real folder, links followed, even if its end does not exist yet. */
function followLinks(from: string, path: string): string {
  const split = (text: string): string[] => text.split(sep === "/" ? "/" : /[/\\]/).reverse();
  const remaining = split(path);
  let current = from;
  for (let links = 0; remaining.length > 0;) {
    const part = remaining.pop()!;
    const next = part === ".." ? dirname(current) : join(current, part);
    if (platform.files.lstat(next)?.kind !== "symlink") {
      current = next;
      continue;
    }
    if (++links > MOST_LINKS) throw new SystemError("ELOOP", "too many levels of symbolic links");
    const target = platform.files.readLink(next);
    if (isAbsolute(target)) current = resolve(current, sep);
    remaining.push(...split(target));
  }
  return current;
}

/** The real form of an absolute path that need not exist. */
export function realForm(path: string): string {
  return followLinks(resolve(path, sep), path);
}

export const LOCAL: Disk = {
  follow: realForm,
  kindOf: (path, followLast) => platform.files[followLast ? "stat" : "lstat"](path)?.kind,
};
