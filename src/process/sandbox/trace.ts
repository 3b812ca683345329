/** Following a path link by link, since a sandbox must reproduce or protect each one. */
import { failedWith, type FileInfo, SystemError } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { dirname, isAbsolute, join } from "../../platform/path.ts";

const MAX_LINKS = 40;

export interface Link {
  readonly path: string;
  readonly target: string;
}

export interface Trace {
  /** The real path. If nothing is there, it ends at the first part that is missing. */
  readonly path: string;
  /** Absent if nothing is there. `other` stands also for a file where a folder was expected. */
  readonly kind: FileInfo["kind"] | undefined;
  readonly links: readonly Link[];
}

function walk(path: string): Trace {
  const links: Link[] = [];
  const parts = path.split("/");
  let here = "/";
  let kind: Trace["kind"] = "dir";
  while (parts.length > 0) {
    const part = parts.shift()!;
    if (part === "") continue;
    if (kind !== "dir") return { path: here, kind: "other", links };
    const next = join(here, part);
    const found = platform.files.lstat(next)?.kind;
    if (!found) return { path: next, kind: undefined, links };
    if (found !== "symlink") {
      [here, kind] = [next, found];
      continue;
    }
    if (links.length === MAX_LINKS) throw new SystemError("ELOOP", `${path}: too many links`);
    const target = platform.files.readLink(next);
    links.push({ path: next, target });
    parts.unshift(...target.split("/"));
    here = isAbsolute(target) ? "/" : dirname(next);
  }
  return { path: here, kind, links };
}

/** Where a path leads. `undefined` if this user may not look, and so neither may the tool. */
export function trace(path: string): Trace | undefined {
  try {
    return walk(path);
  } catch (thrown) {
    if (failedWith(thrown, "EACCES")) return undefined;
    throw thrown;
  }
}
