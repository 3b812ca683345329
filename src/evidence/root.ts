import { ToolCladError } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { type FileInfo, SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join, resolve } from "../platform/path.ts";
import type { Config } from "../project/config/keys.ts";

function isForeign({ uid }: FileInfo): boolean {
  return uid !== undefined && uid !== platform.uid();
}

/** Where output and the ledger are kept. Nothing is made. */
export function evidenceRoot(config: Config): string {
  const named = platform.env("TOOLCLAD_EVIDENCE_DIR") || config.evidence?.dir;
  if (named) return resolve(named);
  const shared = join(platform.tempDir(), "toolclad-evidence");
  const existing = platform.files.lstat(shared);
  return existing && isForeign(existing) ? `${shared}-${platform.uid()}` : shared;
}

export function evidenceRefusal(path: string, why: string): ToolCladError {
  const fix = "mend that, or move it with [evidence] dir in toolclad.toml or TOOLCLAD_EVIDENCE_DIR";
  return new ToolCladError(
    "evidence_unavailable",
    `cannot keep evidence in ${visible(path)}: ${why}; ${fix}`,
  );
}

/** Makes a folder for evidence if it is missing, and refuses one that others control. */
export function ensureEvidenceRoot(path: string): void {
  const { files } = platform;
  try {
    let info = files.lstat(path);
    if (!info) {
      files.makeDir(path, { recursive: true });
      info = files.lstat(path);
    }
    if (info?.kind === "symlink") throw evidenceRefusal(path, "it is a symbolic link");
    if (info?.kind !== "dir") throw evidenceRefusal(path, "it is not a folder");
    if (isForeign(info)) throw evidenceRefusal(path, `it belongs to user ${info.uid}`);
    if ((info.mode ?? 0) & 0o002) throw evidenceRefusal(path, "it is world-writable");
  } catch (thrown) {
    throw thrown instanceof SystemError ? evidenceRefusal(path, visible(thrown.message)) : thrown;
  }
}
