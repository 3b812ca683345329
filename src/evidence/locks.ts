/**
 * Locks between all the processes that share an evidence root. A process makes its mark, and has the
 * lock if it then sees no other's; two that see each other both step back. A mark dies with its process.
 */
import { deferred, untilAborted } from "../core/async.ts";
import { LOCKS_FOLDER } from "../manifest/output_dir.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import { markPath, markRunning, marksIn } from "../process/running.ts";
import { removeIfThere } from "./segments.ts";

const RETRY_MS = 100;
/** A holder renews its mark, for the sake of those in other containers, who cannot see it run. */
const RENEW_MS = 5000;
const STALE_MS = 60_000;

/** The end of the line for each lock. Within one process, calls are served in order. */
const lines = new Map<string, Promise<void>>();

function isHeldByAnother(dir: string, lock: string): boolean {
  return marksIn(dir).filter(({ subject }) => subject === lock).some(({ path, owner }) => {
    const renewed = platform.files.lstat(path)?.modifiedMs ?? 0;
    if (owner === "running" || (owner === "elsewhere" && Date.now() - renewed < STALE_MS)) {
      return true;
    }
    removeIfThere(path);
    return false;
  });
}

/** Gives what releases the lock, if it could be had. */
function tryLock(dir: string, lock: string): (() => void) | undefined {
  platform.files.makeDir(dir, { recursive: true });
  const unmark = markRunning(dir, lock);
  let free = false;
  try {
    free = !isHeldByAnother(dir, lock);
  } finally {
    if (!free) unmark();
  }
  if (!free) return undefined;
  const timer = setInterval(() => {
    try {
      const mark = platform.files.open(markPath(dir, lock), "append");
      try {
        mark.append(Uint8Array.of(0));
      } finally {
        mark.close();
      }
    } catch { /* The mark still holds against every process that can see this one. */ }
  }, RENEW_MS);
  return () => (clearInterval(timer), unmark());
}

/** Waits for the lock, or until the signal fires. Gives what releases it. */
export async function holdLock(
  root: string,
  lock: string,
  signal: AbortSignal | undefined,
  onWait: () => void,
): Promise<() => void> {
  const dir = join(root, LOCKS_FOLDER);
  const key = join(dir, lock);
  const ahead = lines.get(key);
  const done = deferred();
  const end = ahead ? ahead.then(() => done.promise) : done.promise;
  lines.set(key, end);
  end.then(() => lines.get(key) === end && lines.delete(key));
  try {
    if (ahead) onWait();
    await untilAborted(ahead, signal);
    for (;;) {
      const release = tryLock(dir, lock);
      if (release) return () => (release(), done.resolve());
      onWait();
      const pause = RETRY_MS * (0.5 + Math.random());
      await untilAborted(new Promise((resolve) => setTimeout(resolve, pause)), signal);
    }
  } catch (thrown) {
    done.resolve();
    throw thrown;
  }
}
