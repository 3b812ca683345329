import { messageOf, ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import { markRunning } from "./running.ts";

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

/** Removes a folder that a tool has written in, whatever modes it left there. */
export async function removeFolder(dir: string): Promise<void> {
  const { files } = platform;
  await files.removeTree(dir).catch(() => {
    if (files.lstat(dir)?.kind === "dir") unlock(dir);
    return files.removeTree(dir);
  });
}

async function removeScratch(dir: string): Promise<void> {
  try {
    // Most tools leave nothing, and this is by far the cheapest.
    platform.files.remove(dir);
  } catch {
    await removeFolder(dir);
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

export function scratchName(id: string): string {
  return `${id}-work`;
}

/** Makes `<evidenceRoot>/<id>-work`, with mode 0700. It must not exist yet. */
export function makeScratch(evidenceRoot: string, id: string): Scratch {
  const dir = join(evidenceRoot, scratchName(id));
  let unmark = (): void => {};
  try {
    unmark = markRunning(evidenceRoot, scratchName(id));
    platform.files.makeDir(dir);
  } catch (thrown) {
    unmark();
    const message = `cannot make a scratch folder: ${messageOf(thrown)}`;
    throw new ToolCladError("evidence_unavailable", message);
  }
  return {
    dir,
    remove: () => removeScratch(dir).then(unmark, () => {}),
    reuseAs: (path) => reuse(dir, path) && (unmark(), true),
  };
}
