/** The stored outputs that records name. A record's path is never trusted. */
import { RESERVED_FOLDERS } from "../manifest/output_dir.ts";
import { quoted } from "../core/text.ts";
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join, sep } from "../platform/path.ts";
import type { Fault } from "./chain.ts";
import type { LedgerRecord } from "./record.ts";

export const BUNDLE_FILE = "bundle.json";
const RESERVED = [...RESERVED_FOLDERS, BUNDLE_FILE];

export type Stored = Extract<LedgerRecord, { kind: "result" }> & { readonly output_path: string };

export function hasOutput(record: LedgerRecord): record is Stored {
  return record.kind === "result" && record.output_path !== undefined;
}

/** The steps of a path, if it stays under the root and out of toolclad's own files. */
export function stepsOf(outputPath: string): string[] | undefined {
  const steps = outputPath.split(sep === "/" ? "/" : /[\\/]/);
  const plain = steps.every((step) => !/^\.{0,2}$/.test(step) && !step.includes("\0"));
  return plain && !RESERVED.includes(steps[0]!.toLowerCase()) ? steps : undefined;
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

/** Hands over a file a piece at a time. False if it has gone. */
export function readPieces(path: string, take: (piece: Uint8Array) => void): boolean {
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
    for (let at = 0; at < size; at += piece) take(file.read(at, Math.min(piece, size - at)));
    return true;
  } finally {
    file.close();
  }
}

/** What is wrong with a stored output, if anything. */
export function checkOutput(root: string, record: Stored): Fault | undefined {
  const fault = (kind: Fault["kind"], what: string): Fault => ({
    kind,
    seq: record.seq,
    message: `the output of call ${quoted(record.scan_id)} ${what} ` +
      `(record ${record.seq}, ${quoted(record.output_path)})`,
  });
  const steps = stepsOf(record.output_path);
  if (!steps) return fault("output_path", "is said to lie where no output can");
  const path = reach(root, steps, "file");
  const hash = platform.nodeCrypto().createHash("sha256");
  if (!path || !readPieces(path, (piece) => hash.update(piece))) {
    return fault("output_removed", "was removed, or is no longer a plain file");
  }
  const intact = `sha256:${hash.digest("hex")}` === record.output_hash;
  return intact ? undefined : fault("output_edited", "was edited");
}
