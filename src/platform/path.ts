export { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies beneath it, by their spelling alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
