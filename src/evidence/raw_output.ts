/**
 * Marks on output that a tool writes itself, and that is not redacted until its call ends. They
 * have a folder to themselves, which is there only while they are, so looking for one is cheap.
 */
import { RAW_MARKS_FOLDER } from "../manifest/output_dir.ts";
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { sep } from "../platform/path.ts";
import { markRunning } from "../process/running.ts";

export interface RawOutputNote {
  readonly output_path: string;
  /** By when the call must have ended. */
  readonly lifetime_ms: number;
}

export function rawMarksDir(root: string): string {
  return `${root}${sep}${RAW_MARKS_FOLDER}`;
}

export function removeRawMarksDir(root: string): void {
  try {
    platform.files.remove(rawMarksDir(root));
  } catch { /* Other calls have marks in it. */ }
}

/** Gives what removes the mark. */
export function markRawOutput(root: string, scanId: string, note: RawOutputNote): () => void {
  for (let round = 1;; round++) {
    try {
      platform.files.makeDir(rawMarksDir(root), { recursive: true });
      const unmark = markRunning(rawMarksDir(root), scanId, JSON.stringify(note));
      return () => (unmark(), removeRawMarksDir(root));
    } catch (thrown) {
      // Another process can remove the folder between the two steps.
      if (round === 10 || !failedWith(thrown, "ENOENT", "EEXIST")) throw thrown;
    }
  }
}
