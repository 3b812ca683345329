import { messageOf, type ToolCladError } from "../../core/errors.ts";
import { refusal } from "../../core/problems.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { isPolicyName } from "../../project/discover.ts";
import { readOperatorFile } from "../../project/files.ts";

export interface PolicyFolder {
  readonly dir: string;
  /** False when the operator named the folder. */
  readonly walked: boolean;
}

export interface PolicyFile {
  readonly path: string;
  readonly text: string;
}

function unusable(dir: string, message: string, help: string): ToolCladError {
  return refusal("invalid_config", [{ message, help, file: dir }]);
}

function policyNames(dir: string): string[] {
  try {
    return platform.files.list(dir).map(({ name }) => name).filter(isPolicyName).sort();
  } catch (thrown) {
    const message = `cannot read the policies folder: ${messageOf(thrown)}`;
    throw unusable(dir, message, "it must be a readable folder of *.cedar files");
  }
}

/** The folder's `*.cedar` files, by name. Only a folder that was found by walking may have none. */
export function readPolicyFiles({ dir, walked }: PolicyFolder): PolicyFile[] {
  const names = policyNames(dir);
  if (names.length === 0) {
    if (walked) return [];
    throw unusable(dir, "the policies folder has no *.cedar file", "see toolclad policy generate");
  }
  // Whoever can write to the folder can remove a forbid.
  if ((platform.files.stat(dir)?.mode ?? 0) & 0o002) {
    throw unusable(dir, "the policies folder is world-writable", "run chmod o-w on it");
  }
  return names.map((name) => join(dir, name)).map((path) => {
    const text = readOperatorFile(path, { walked });
    // A file is empty while it is being written again, and it may have held a forbid.
    if (text === "") throw unusable(path, "the policy file is empty", "write it or delete it");
    return { path, text };
  });
}
