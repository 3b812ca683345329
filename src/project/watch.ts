/**
 * Notices changes to a project's files by looking at them in turn. Unlike the system's events, that
 * also works across renames, swapped links and network mounts, and the same on every runtime.
 */
import { LIMITS } from "../core/limits.ts";
import type { FileInfo } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";

const INTERVAL_MS = 250;
/** The pause is at least this many times a look's own duration, so large trees stay cheap. */
const IDLE_FACTOR = 50;
const RELEVANT = /\.(toml|sig|cedar)$/;

/** Size and time do not do: `cp -p`, rsync and reproducible builds can keep both. */
function contentOf(path: string, { kind, size, modifiedMs }: FileInfo): string {
  if (kind !== "file" || size > LIMITS.fileBytes) return `${size} ${modifiedMs}`;
  const hash = platform.nodeCrypto().createHash("sha256").update(platform.files.read(path));
  return `${hash.digest("base64")} ${modifiedMs}`;
}

function stamp(path: string, named: boolean, seen: Set<string>): string {
  try {
    const info = platform.files.stat(path);
    if (!info) return "";
    const identity = `${path}\0${info.inode} ${info.mode} ${info.uid}`;
    if (info.kind !== "dir") {
      return named || RELEVANT.test(path) ? `${identity} ${contentOf(path, info)}\0` : "";
    }
    const real = platform.files.realPath(path);
    if (seen.has(real)) return "";
    seen.add(real);
    const inside = platform.files.list(path)
      .filter(({ name, kind }) =>
        RELEVANT.test(name) || kind !== "file" && name[0] !== "." && name !== "node_modules"
      )
      .map(({ name }) => stamp(join(path, name), false, seen)).sort().join("");
    // A folder with no project file, such as a call's evidence, comes and goes unnoticed.
    return named || inside !== "" ? identity + inside : "";
  } catch {
    return `${path}\0unreadable\0`;
  }
}

/** A text that differs whenever one of these files, or a project file in these folders, does. */
export function stampOf(paths: readonly string[]): string {
  const seen = new Set<string>();
  return paths.map((path) => stamp(path, true, seen)).join("");
}

/**
 * Calls `onChange` when the stamp has changed and then stood still for a whole interval, so that a
 * save in several steps is seen once, complete. `onChange` must not reject.
 */
export function watch(
  look: () => string,
  onChange: () => Promise<void>,
  intervalMs = INTERVAL_MS,
): { stop(): Promise<void> } {
  let loaded = look();
  let last = loaded;
  let stopped = false;
  let busy = Promise.resolve();
  let timer = setTimeout(tick, intervalMs);

  async function tick(): Promise<void> {
    const began = performance.now();
    const now = look();
    const restMs = now === last ? (performance.now() - began) * IDLE_FACTOR : 0;
    if (now === last && now !== loaded) {
      loaded = now;
      await (busy = onChange());
    }
    last = now;
    if (!stopped) timer = setTimeout(tick, Math.max(intervalMs, Math.min(restMs, 2000)));
  }

  return {
    stop() {
      stopped = true;
      clearTimeout(timer);
      return busy;
    },
  };
}
