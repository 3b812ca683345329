/** What Linux tells of processes under /proc. */
import { platform } from "../platform/mod.ts";

/** A file under /proc, unless it is gone or may not be read. */
export function readProc(path: string): string | undefined {
  try {
    return new TextDecoder().decode(platform.files.read(`/proc/${path}`));
  } catch {
    return undefined;
  }
}
