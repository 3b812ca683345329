/**
 * Marks on what a call has yet to clean up. A mark is a file that is named for its process, so that
 * another can finish the work after a SIGKILL.
 */
import { lazy } from "../core/data.ts";
import { failedWith, type Files } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { sep } from "../platform/path.ts";
import { pidNamespace, readProc } from "./proc.ts";

/** A mark's name is `.running-VERSION+PLACE+PID+START+SUBJECT`. */
const MARK = ".running-1";
const UNKNOWN = "unknown";

/** When a process started, which tells it from a later one with its id. A zombie has ended. */
function startOf(pid: number): string | undefined {
  const fields = readProc(`${pid}/stat`)?.replace(/^[^]*\) /, "").split(" ");
  return fields?.[0] === "Z" ? "ended" : fields?.[19];
}

/** A process id means something only within one boot and one container. */
const place = lazy((): string => {
  if (platform.os !== "linux") return platform.os;
  const boot = readProc("sys/kernel/random/boot_id");
  const container = pidNamespace()?.replace(/\D/g, "");
  return boot && container ? `${boot.slice(0, 13)}-${container}` : UNKNOWN;
});

const prefix = lazy(() => [MARK, place(), platform.pid, startOf(platform.pid)].join("+"));

export function markPath(dir: string, subject: string): string {
  return `${dir}${sep}${prefix()}+${subject}`;
}

/** Makes a mark in a folder, with a note in it. Gives what removes it, and that never throws. */
export function markRunning(dir: string, subject: string, note = ""): () => void {
  const path = markPath(dir, subject);
  const unmark = (): void => {
    try {
      platform.files.remove(path);
    } catch { /* It goes once this process has ended. */ }
  };
  try {
    platform.files.create(path, note);
  } catch (thrown) {
    if (!failedWith(thrown, "EEXIST")) unmark();
    throw thrown;
  }
  return unmark;
}

export interface Mark {
  readonly path: string;
  readonly subject: string;
  /** `elsewhere` is another container or an earlier boot, whose processes cannot be seen. */
  readonly owner: "running" | "ended" | "elsewhere";
}

function entriesOf(dir: string): ReturnType<Files["list"]> {
  try {
    return platform.files.lstat(dir)?.kind === "dir" ? platform.files.list(dir) : [];
  } catch (thrown) {
    if (failedWith(thrown, "ENOENT")) return [];
    throw thrown;
  }
}

/** The marks of other processes. */
export function marksIn(dir: string): Mark[] {
  return entriesOf(dir).flatMap(({ name, kind }): Mark[] => {
    const [, form, where, pid, start, subject] =
      /^(\.[^+]+)\+([^+]+)\+([1-9]\d{0,8})\+(\d*)\+(.+)$/.exec(name) ?? [];
    if (form !== MARK || kind !== "file" || name.startsWith(`${prefix()}+`)) return [];
    const mark = { path: `${dir}${sep}${name}`, subject: subject! };
    if (where === UNKNOWN || where !== place()) return [{ ...mark, owner: "elsewhere" }];
    const now = startOf(Number(pid));
    const running = now && start ? now === start : platform.kill(Number(pid), 0);
    return [{ ...mark, owner: running ? "running" : "ended" }];
  });
}
