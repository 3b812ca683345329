import { messageOf, ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";

/** The private folder in which one program runs. */
export interface Scratch {
  readonly dir: string;
  /** Removes it and all that it holds. Never rejects: the call's result matters more. */
  remove(): Promise<void>;
  /** Renames it, if the program left it as it was made. That is far cheaper than a removal. */
  reuseAs(path: string): boolean;
}

/** Gives the owner back the folders that a tool has locked. */
function unlock(dir: string): void {
  platform.files.chmod(dir, 0o700);
  for (const entry of platform.files.list(dir)) {
    if (entry.kind === "dir") unlock(join(dir, entry.name));
  }
}

async function removeScratch(dir: string): Promise<void> {
  const { files } = platform;
  const attempts = [
    // Most tools leave nothing, and this is by far the cheapest.
    () => files.remove(dir),
    () => files.removeTree(dir),
    () => {
      if (files.lstat(dir)?.kind === "dir") unlock(dir);
      return files.removeTree(dir);
    },
  ];
  for (const attempt of attempts) {
    try {
      return await attempt();
    } catch {
      continue;
    }
  }
}

function reuse(dir: string, path: string): boolean {
  const { files } = platform;
  try {
    const info = files.lstat(dir);
    if (info?.kind !== "dir" || info.mode !== 0o700 || files.list(dir).length > 0) return false;
    files.rename(dir, path);
    return true;
  } catch {
    return false;
  }
}

/** Makes `<evidenceRoot>/<id>-work`, with mode 0700. It must not exist yet. */
export function makeScratch(evidenceRoot: string, id: string): Scratch {
  const dir = join(evidenceRoot, `${id}-work`);
  try {
    platform.files.makeDir(dir);
  } catch (thrown) {
    const message = `cannot make a scratch folder: ${messageOf(thrown)}`;
    throw new ToolCladError("evidence_unavailable", message);
  }
  return { dir, remove: () => removeScratch(dir), reuseAs: (path) => reuse(dir, path) };
}
