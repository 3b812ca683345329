/** The stored outputs that records name. A record's path is never trusted. */
import { RESERVED_NAMES } from "../manifest/output_dir.ts";
import { quoted } from "../core/text.ts";
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join, sep } from "../platform/path.ts";
import type { Fault } from "./chain.ts";
import type { IntentEntry, ResultEntry } from "./entries.ts";
import type { Pace } from "./pace.ts";
import type { LedgerRecord } from "./record.ts";

/** What says where a call's files are: a result's output and stderr, or an intent's large arguments. */
export type Named =
  & Pick<ResultEntry, "scan_id">
  & Partial<Pick<ResultEntry, `${"output" | "stderr"}_${"path" | "hash"}`>>
  & Pick<IntentEntry, "args_path" | "args_hash">;

export type Stored = LedgerRecord & Named;

export function hasFiles(record: LedgerRecord): record is Stored {
  if (record.kind === "intent") return record.args_path !== undefined;
  return record.kind === "result" && record.output_path !== undefined;
}

export function storedFiles(
  record: Named,
): { what: string; path: string; hash: string | undefined }[] {
  return (["output", "stderr", "args"] as const).flatMap((what) => {
    const path = record[`${what}_path`];
    return typeof path === "string" ? [{ what, path, hash: record[`${what}_hash`] }] : [];
  });
}

/** The steps of a path, if it stays under the root and out of toolclad's own files. */
export function stepsOf(outputPath: string): string[] | undefined {
  const steps = outputPath.split(sep === "/" ? "/" : /[\\/]/);
  const plain = steps.every((step) => !/^\.{0,2}$/.test(step) && !step.includes("\0"));
  return plain && !RESERVED_NAMES.includes(steps[0]!.toLowerCase()) ? steps : undefined;
}

/** The path of what lies at these steps, if it is of this kind and no link leads to it. */
export function reach(root: string, steps: string[], kind: "file" | "dir"): string | undefined {
  let path = root;
  try {
    for (const [index, step] of steps.entries()) {
      path = join(path, step);
      const wanted = index === steps.length - 1 ? kind : "dir";
      if (platform.files.lstat(path)?.kind !== wanted) return undefined;
    }
  } catch (thrown) {
    if (failedWith(thrown, "ENAMETOOLONG")) return undefined;
    throw thrown;
  }
  return path;
}

/** The plain file that a record's path names, if there is one. */
export function reachFile(root: string, recorded: string): string | undefined {
  const steps = stepsOf(recorded);
  return steps && reach(root, steps, "file");
}

/** The folder that is named for the call, unless its output is in one that calls share. */
export function ownFolder(root: string, { output_path, scan_id }: Named): string | undefined {
  const steps = typeof output_path === "string" && stepsOf(output_path) || [];
  const own = steps.slice(0, -1).findIndex((step) => scan_id !== "" && step.includes(scan_id));
  return own < 0 ? undefined : reach(root, steps.slice(0, own + 1), "dir");
}

/** Hands over a file a piece at a time. False if it has gone. */
export async function readPieces(
  path: string,
  take: (piece: Uint8Array) => void,
  pace?: Pace,
): Promise<boolean> {
  let file;
  try {
    file = platform.files.open(path, "read");
  } catch (thrown) {
    if (failedWith(thrown, "ENOENT")) return false;
    throw thrown;
  }
  try {
    const { size } = file.info();
    const piece = 1024 * 1024;
    for (let at = 0; at < size; at += piece) {
      if (at > 0) await pace?.();
      take(file.read(at, Math.min(piece, size - at)));
    }
    return true;
  } finally {
    file.close();
  }
}

/** What is wrong with a call's stored files, if anything. */
export async function checkOutput(
  root: string,
  record: Stored,
  pace?: Pace,
): Promise<Fault | undefined> {
  for (const { what, path, hash } of storedFiles(record)) {
    const fault = (kind: Fault["kind"], how: string): Fault => ({
      kind,
      seq: record.seq,
      message:
        `the ${what === "args" ? "file of arguments" : what} of call ${
          quoted(record.scan_id)
        } ${how} ` +
        `(record ${record.seq}, ${quoted(path)})`,
    });
    if (!stepsOf(path)) return fault("output_path", "is said to lie where no output can");
    const file = reachFile(root, path);
    const digest = platform.nodeCrypto().createHash("sha256");
    if (!file || !await readPieces(file, (piece) => digest.update(piece), pace)) {
      return fault("output_removed", "was removed, or is no longer a plain file");
    }
    if (`sha256:${digest.digest("hex")}` !== hash) return fault("output_edited", "was edited");
  }
}
