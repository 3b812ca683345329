/**
 * Only what exists can be mounted over, so an empty folder stands in for a hidden path that a tool
 * could otherwise create. Removing it would unmask it in every sandbox. So each call, in whichever
 * process, keeps a marker file in it, and only the last to leave is able to remove it.
 */
import { lazy } from "../../core/data.ts";
import { failedWith } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";

const MARKER_PREFIX = ".toolclad-placeholder-";

function tolerating(codes: string[], action: () => void): boolean {
  try {
    action();
    return true;
  } catch (thrown) {
    if (failedWith(thrown, ...codes)) return false;
    throw thrown;
  }
}

/** `empty` may be a placeholder whose first marker is about to be written. */
export function placeholderState(dir: string): "held" | "empty" | "real" {
  let names: string[] = [];
  const list = (): void => void (names = platform.files.list(dir).map(({ name }) => name));
  if (!tolerating(["EACCES"], () => tolerating(["ENOENT"], list))) return "real";
  if (names.length === 0) return "empty";
  return names.some((name) => name.startsWith(MARKER_PREFIX)) ? "held" : "real";
}

/** How this pid namespace's markers begin. A pid from another one says nothing here. */
const localPrefix = lazy(() =>
  `${MARKER_PREFIX}${platform.files.readLink("/proc/self/ns/pid").replace(/\D/g, "")}-`
);

/** Markers whose process was killed before it could remove them. */
function abandonedMarkers(dir: string): string[] {
  const isDead = (name: string): boolean => {
    const pid = parseInt(name.slice(localPrefix().length));
    return pid > 0 && !platform.kill(pid, 0);
  };
  return platform.files.list(dir).filter(({ name }) =>
    name.startsWith(localPrefix()) && isDead(name)
  )
    .map(({ name }) => join(dir, name));
}

/** Keeps a folder at `dir`, making it if need be. Returns the function that lets go of it. */
export function holdPlaceholder(dir: string): () => void {
  const { files } = platform;
  const marker = join(dir, `${localPrefix()}${platform.pid}-${platform.randomHex(8)}`);
  let removable: boolean;
  do {
    const made = tolerating(["EEXIST"], () => files.makeDir(dir));
    removable = made || placeholderState(dir) === "held";
  } while (!tolerating(["ENOENT"], () => files.create(marker, "")));
  return () => {
    try {
      for (const path of [marker, ...abandonedMarkers(dir)]) files.remove(path);
      if (removable) files.remove(dir);
    } catch {
      // Another call still holds it.
    }
  };
}
