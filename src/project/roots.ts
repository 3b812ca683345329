/** Named roots, and the paths of arguments within them. */
import type { ArgSpec } from "../core/args/spec.ts";
import { own, type Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { Rejection } from "../core/rejection.ts";
import { visible } from "../core/text.ts";
import { SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { dirname, isAbsolute, isInside, join, resolve, sep } from "../platform/path.ts";

/** Serves the path arguments that name no root. */
export const DEFAULT_ROOT = "default";

const MOST_LINKS = 40;

/** The real path of a root. */
export function rootPath(roots: Table<string>, name: string): string {
  const dir = own(roots, name);
  if (dir === undefined) {
    const fix = `add ${name} = "DIR" under [roots] in toolclad.toml, or pass --root ${name}=DIR ` +
      "(the roots option in the library)";
    throw new ToolCladError("unbound_root", `the root '${name}' is not bound: ${fix}`);
  }
  if (platform.files.stat(dir)?.kind !== "dir") {
    const message = `the root '${name}' is bound to ${
      visible(dir)
    }, which is not a folder; make it, or bind another`;
    throw new ToolCladError("unbound_root", message);
  }
  return platform.files.realPath(dir);
}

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

function placeOf(path: string, spec: ArgSpec, roots: Table<string>): string | undefined {
  const fallback = !spec.remote && own(roots, DEFAULT_ROOT) && DEFAULT_ROOT;
  const { root = fallback, kind } = spec.definition;
  if (root) {
    const dir = rootPath(roots, root);
    const place = followLinks(dir, path);
    if (isInside(dir, place)) return place;
    throw new Rejection(`escapes the root '${root}' through a symbolic link`);
  }
  // The program runs elsewhere, so a file of the caller's must be named in full.
  if (spec.type === "credential_file") return resolve(platform.cwd(), path);
  if (kind) rootPath(roots, DEFAULT_ROOT);
  return undefined;
}

/** The path that the tool is given for an argument. `guarded` files are never given. */
export function locatePath(
  path: string,
  spec: ArgSpec,
  roots: Table<string>,
  guarded: readonly string[],
): string {
  try {
    const place = placeOf(path, spec, roots);
    if (place === undefined) return path;
    if (guarded.length > 0 && guarded.map(realForm).includes(realForm(place))) {
      throw new Rejection("names a file of the operator's secrets", {
        help: "choose another file",
      });
    }
    const wanted = spec.type === "credential_file" ? "file" : spec.definition.kind;
    const found = wanted && platform.files.stat(place)?.kind;
    if (found === wanted) return place;
    const noun = wanted === "dir" ? "folder" : "regular file";
    throw new Rejection(found ? `is not a ${noun}` : `names a ${noun} that does not exist`);
  } catch (thrown) {
    if (!(thrown instanceof SystemError)) throw thrown;
    throw new Rejection(`cannot be followed: ${thrown.message.split(":")[0]}`);
  }
}
