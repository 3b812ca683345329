/** Named roots, and the paths of arguments within them. */
import {
  type BoundRoot,
  endsInSlash,
  followsLast,
  judgePlace,
  outsideRoot,
  refuseIfDenied,
  withSlashOf,
} from "../core/args/path_rules.ts";
import type { ArgSpec } from "../core/args/spec.ts";
import { own, type Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { Rejection } from "../core/rejection.ts";
import { visible } from "../core/text.ts";
import { SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, isAbsolute, isInside, join, resolve, sep } from "../platform/path.ts";
import { type Disk, LOCAL } from "./disk.ts";

/** Serves the path arguments that name no root. */
export const DEFAULT_ROOT = "default";

/** The globs to deny, for each root that has any. */
export type Denials = Table<readonly string[]>;

export { realForm } from "./disk.ts";

function isFolder(path: string, disk: Disk): boolean {
  return ["dir", "unknown"].includes(disk.kindOf(path, true) ?? "");
}

/** The real path of a root. */
export function rootPath(roots: Table<string>, name: string, disk: Disk = LOCAL): string {
  const dir = own(roots, name);
  if (dir === undefined) {
    const fix = `add ${name} = "DIR" under [roots] in toolclad.toml, or pass --root ${name}=DIR ` +
      "(the roots option in the library)";
    throw new ToolCladError("unbound_root", `the root '${name}' is not bound: ${fix}`);
  }
  if (!isFolder(dir, disk)) {
    const message = `the root '${name}' is bound to ${
      visible(dir)
    }, which is not a folder; make it, or bind another`;
    throw new ToolCladError("unbound_root", message);
  }
  return disk.follow(dir);
}

const slashed = (path: string): string => path.replaceAll(sep, "/");

/** The roots that deny anything, as they are now. One that is no folder has nothing to deny. */
export function denyingRoots(roots: Table<string>, deny: Denials, disk: Disk = LOCAL): BoundRoot[] {
  return Object.entries(deny)
    .filter(([name]) => isFolder(roots[name]!, disk))
    .map(([name, globs]) => ({ name, dir: slashed(rootPath(roots, name, disk)), deny: globs }));
}

function placeInRoot(path: string, spec: ArgSpec, root: BoundRoot, disk: Disk): string {
  const whole = resolve(root.dir, path);
  try {
    if (followsLast(path, spec.definition)) return disk.follow(whole);
    return join(disk.follow(dirname(whole)), basename(whole));
  } catch (thrown) {
    // Outside the root every failure gets one answer, which says nothing of what is there.
    const isOutside = isAbsolute(path) && !isInside(root.dir, path);
    throw thrown instanceof SystemError && isOutside ? outsideRoot(root) : thrown;
  }
}

function placeOf(
  path: string,
  spec: ArgSpec,
  roots: Table<string>,
  deny: Denials,
  disk: Disk,
): string | undefined {
  const fallback = !spec.remote && own(roots, DEFAULT_ROOT) && DEFAULT_ROOT;
  const { root: name = fallback, kind } = spec.definition;
  if (name) {
    const root = { name, dir: slashed(rootPath(roots, name, disk)), deny: own(deny, name) ?? [] };
    const place = placeInRoot(path, spec, root, disk);
    judgePlace(root, slashed(path), slashed(place));
    return place;
  }
  // The program runs elsewhere, so a file of the caller's must be named in full.
  if (spec.type === "credential_file") return resolve(platform.cwd(), path);
  if (kind) rootPath(roots, DEFAULT_ROOT, disk);
  return undefined;
}

function requireKind(path: string, place: string, { type, definition }: ArgSpec, disk: Disk): void {
  const wanted = type === "credential_file" ? "file" : definition.kind;
  if (!wanted && !endsInSlash(path)) return;
  const found = disk.kindOf(place, followsLast(path, definition));
  if (found === "unknown") return;
  if (found && found !== "dir" && endsInSlash(path)) {
    throw new Rejection("ends with '/', but is not a folder", { help: "leave the slash out" });
  }
  if (!wanted || found === wanted) return;
  const noun = wanted === "dir" ? "folder" : "regular file";
  throw new Rejection(found ? `is not a ${noun}` : `names a ${noun} that does not exist`);
}

/** The path that the tool is given for an argument. `guarded` files are never given. */
export function locatePath(
  path: string,
  spec: ArgSpec,
  roots: Table<string>,
  guarded: readonly string[],
  deny: Denials = {},
  disk: Disk = LOCAL,
): string {
  try {
    const place = placeOf(path, spec, roots, deny, disk);
    if (place === undefined) return path;
    if (guarded.length > 0 && guarded.map(disk.follow).includes(disk.follow(place))) {
      throw new Rejection("names a file of the operator's secrets", {
        help: "choose another file",
      });
    }
    // Roots may overlap, and a file that one denies is not to be had through another.
    for (const root of denyingRoots(roots, deny, disk)) {
      refuseIfDenied(root, slashed(spec.definition.root ? place : disk.follow(place)));
    }
    requireKind(path, place, spec, disk);
    return withSlashOf(path, place);
  } catch (thrown) {
    if (!(thrown instanceof SystemError)) throw thrown;
    throw new Rejection(`cannot be followed: ${thrown.message.split(":")[0]}`);
  }
}
