/** The rules on paths in a root that need no file system, so that they hold for any machine's. */
import { Rejection } from "../rejection.ts";
import { quoted, visible } from "../text.ts";
import { denier } from "./deny.ts";
import type { ArgDefinition } from "./keys.ts";

export interface BoundRoot {
  readonly name: string;
  /** Absolute, with no link in it, and with `/` between its parts. */
  readonly dir: string;
  readonly deny: readonly string[];
}

/** Whether a path asks for a folder's contents, as `dir/` does of rsync. */
export function endsInSlash(path: string): boolean {
  return /\/\.?$/.test(path);
}

/** The place that `given` led to, with the closing slash that it had. */
export function withSlashOf(given: string, place: string): string {
  return endsInSlash(given) && !place.endsWith("/") ? `${place}/` : place;
}

/** One spelling for `dir` and `dir/`, so that a rule about one holds for both. */
export function withoutSlash(path: string): string {
  return path.length > 1 && path.endsWith("/") ? path.slice(0, -1) : path;
}

function partsOf(path: string): string[] {
  return path.split("/").filter((part) => part !== "" && part !== ".");
}

/** The names that lead from a folder to an absolute path without `..`, if it lies in the folder. */
function partsBeneath(dir: string, path: string): string[] | undefined {
  const [outer, inner] = [partsOf(dir), partsOf(path)];
  return outer.every((part, i) => part === inner[i]) ? inner.slice(outer.length) : undefined;
}

export function outsideRoot({ name, dir }: BoundRoot): Rejection {
  return new Rejection(`is outside the root '${name}'`, {
    help: `give a path inside ${visible(dir)}, or one relative to it`,
  });
}

/** Whether a link at the end of the path is followed. Before a slash, every program follows it. */
export function followsLast(asked: string, { follow_link }: ArgDefinition): boolean {
  return follow_link !== false || endsInSlash(asked) || asked === ".";
}

/** Refuses an absolute path that one of the root's globs denies. */
export function refuseIfDenied({ name, dir, deny }: BoundRoot, path: string): void {
  const parts = deny.length > 0 ? partsBeneath(dir, path) : undefined;
  const glob = parts?.length ? denier(deny)(parts.join("/")) : undefined;
  if (glob === undefined) return;
  throw new Rejection(`is denied by ${quoted(glob)} in the root '${name}'`, {
    help: "the operator has denied this file; choose another",
  });
}

/** Holds a path to its root, both as it was asked for and at the real place that it leads to. */
export function judgePlace(root: BoundRoot, asked: string, place: string): void {
  const isAbsolute = asked.startsWith("/");
  refuseIfDenied(root, isAbsolute ? asked : `${root.dir}/${asked}`);
  if (partsBeneath(root.dir, place)) return refuseIfDenied(root, place);
  if (isAbsolute) throw outsideRoot(root);
  throw new Rejection(`escapes the root '${root.name}' through a symbolic link`);
}
