/** A call's output folder, and the file in it. */
import type { OutputPath, Plan } from "../backends/runner.ts";
import { ToolCladError } from "../core/errors.ts";
import { fill, splitPlaceholders } from "../core/template/placeholders.ts";
import { quoted, visible } from "../core/text.ts";
import type { Operation } from "../manifest/contract.ts";
import { RESERVED_FOLDERS } from "../manifest/output_dir.ts";
import { failedWith, SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { isInside, relative, resolve, sep } from "../platform/path.ts";
import { ensureEvidenceRoot, evidenceRefusal } from "./root.ts";

/** Past this, writing would hold up other calls. */
const SYNC_WRITE_BYTES = 256 * 1024;

function namedFolder(template: string, root: string, scanId: string): string {
  const filled = fill(splitPlaceholders(template), (name) => name === "scan_id" ? scanId : root);
  const dir = resolve(root, filled);
  const [top = ""] = relative(root, dir).split(sep);
  if (isInside(root, dir) && top !== "" && !RESERVED_FOLDERS.includes(top.toLowerCase())) {
    return dir;
  }
  const rule = `must lie inside the evidence root, in a folder other than ${
    RESERVED_FOLDERS.join(" and ")
  }`;
  const fix = 'write output_dir = "{evidence_dir}/{scan_id}-name"';
  throw new ToolCladError("invalid_manifest", `output_dir ${quoted(template)} ${rule}; ${fix}`);
}

export function outputPathFor(
  { name, backend, output, tool }: Operation,
  root: string,
  scanId: string,
): OutputPath {
  const extension = backend.writesJson ? "json" : output.format === "text" ? "txt" : output.format;
  const { output_dir: template, capture: captured = true } = tool.evidence ?? {};
  // A tool named "work" would otherwise be stored in its own scratch folder.
  const dir = template === undefined
    ? `${root}${sep}${scanId}-${name === "work" ? "work-output" : name}`
    : namedFolder(template, root, scanId);
  const shared = template !== undefined && !template.includes("{scan_id}");
  const file = `${dir}${sep}scan${shared ? `-${scanId}` : ""}.${extension}`;
  return { dir, file, captured, named: template !== undefined };
}

function toolWritesThere({ request }: Plan): boolean {
  return request.outputDir !== undefined;
}

/** Its scratch folder is then the test of the disk. */
function isMadeLater({ request }: Plan): boolean {
  return request.unmadeOutputDir !== undefined;
}

/** Makes the folders before the tool starts, so that a disk that cannot take them refuses the call. */
export function prepareOutput(plan: Plan): void {
  const { evidenceRoot: root, outputPath: { dir, captured, named } } = plan;
  ensureEvidenceRoot(root);
  if (isMadeLater(plan) || (!captured && !toolWritesThere(plan))) return;
  if (named) {
    // Step by step, so that no link on the way is followed.
    let folder = root;
    for (const part of relative(root, dir).split(sep)) ensureEvidenceRoot(folder += sep + part);
    return;
  }
  try {
    platform.files.makeDir(dir);
  } catch (thrown) {
    throw thrown instanceof SystemError ? evidenceRefusal(root, visible(thrown.message)) : thrown;
  }
}

/** Removes what was made for output that is not kept. Files that the tool added stay. */
export function discardOutput({ outputPath }: Plan): void {
  for (const path of [outputPath.file, outputPath.dir]) {
    try {
      platform.files.remove(path);
    } catch (thrown) {
      if (!failedWith(thrown, "ENOENT", "ENOTEMPTY", "EEXIST", "ENOTDIR")) throw thrown;
    }
  }
}

/** Stores the output as it was hashed, unless `capture = false`. Throws a `SystemError`. */
export async function storeOutput(plan: Plan, bytes: Uint8Array): Promise<boolean> {
  const { dir, file } = plan.outputPath;
  // What the tool left there is neither capped nor redacted.
  if (toolWritesThere(plan)) await platform.files.removeTree(file);
  if (!plan.outputPath.captured) {
    if (toolWritesThere(plan)) discardOutput(plan);
    return false;
  }
  if (isMadeLater(plan) && platform.files.lstat(dir)?.kind !== "dir") platform.files.makeDir(dir);
  if (bytes.length <= SYNC_WRITE_BYTES) platform.files.create(file, bytes);
  else await platform.files.createAsync(file, bytes);
  return true;
}
