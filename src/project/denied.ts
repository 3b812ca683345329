/** Finds the files that the roots deny, so that a sandbox can hide them. */
import { denier, depthOf } from "../core/args/deny.ts";
import type { BoundRoot } from "../core/args/path_rules.ts";
import { ToolCladError } from "../core/errors.ts";
import { failedWith, SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { isInside, join, relative } from "../platform/path.ts";
import { realForm } from "./disk.ts";

/** The search is made for each call, and each match becomes a mount. */
const BOUNDS = { entries: 200_000, matches: 1000 };

function tooMany({ name }: BoundRoot, what: string, fix: string): ToolCladError {
  const message = `the sandbox cannot hide what the root '${name}' denies: it has over ${what}`;
  return new ToolCladError("guard_unavailable", `${message}; ${fix}`);
}

/** Where a link leads, since a mount cannot cover the link itself. */
function targetOf(link: string): string[] {
  try {
    const target = realForm(link);
    return platform.files.lstat(target) ? [target] : [];
  } catch (thrown) {
    if (thrown instanceof SystemError) return [];
    throw thrown;
  }
}

function search(root: BoundRoot, top: string, bounds: typeof BOUNDS): string[] {
  const denies = denier(root.deny);
  const start = relative(root.dir, top);
  if (start !== "" && denies(start)) return [top];
  const deepest = depthOf(root.deny);
  const found: string[] = [];
  const waiting = [start];
  for (let entries = 0, folder; (folder = waiting.pop()) !== undefined;) {
    try {
      for (const { name, kind } of platform.files.list(join(root.dir, folder))) {
        const path = folder === "" ? name : `${folder}/${name}`;
        entries++;
        if (denies(path)) {
          found.push(
            ...kind === "symlink" ? targetOf(join(root.dir, path)) : [join(root.dir, path)],
          );
        } else if (kind === "dir" && path.split("/").length < deepest) waiting.push(path);
      }
    } catch (thrown) {
      // A folder that cannot be listed may still let its files be opened by name.
      if (failedWith(thrown, "EACCES", "EPERM")) found.push(join(root.dir, folder));
      else if (!failedWith(thrown, "ENOENT", "ENOTDIR")) throw thrown;
    }
    if (entries > bounds.entries) {
      const fix = "bind a smaller folder, or write globs with a fixed depth, such as ./.env";
      throw tooMany(root, `${bounds.entries} entries to search`, fix);
    }
    if (found.length > bounds.matches) {
      throw tooMany(root, `${bounds.matches} matches`, "deny the folders that hold them");
    }
  }
  return found;
}

/**
 * The real paths that exist, lie in one of the `visible` folders and are denied by one of the
 * roots. A denied folder stands for all that it holds. Past its bounds, it refuses the call.
 */
export function deniedPaths(
  roots: readonly BoundRoot[],
  visible: readonly string[],
  bounds = BOUNDS,
): string[] {
  const found = roots.flatMap((root) => {
    const isWhole = visible.some((dir) => isInside(dir, root.dir));
    const tops = isWhole ? [root.dir] : visible.filter((dir) => isInside(root.dir, dir));
    return tops.flatMap((top) => search(root, top, bounds));
  });
  return [...new Set(found)].filter((path) => visible.some((dir) => isInside(dir, path)));
}
