/** A call's output folder, and the files in it. */
import type { OutputPath, Plan } from "../backends/runner.ts";
import type { Envelope } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import { fill, splitPlaceholders } from "../core/template/placeholders.ts";
import { quoted, visible } from "../core/text.ts";
import type { Operation } from "../manifest/contract.ts";
import { RESERVED_NAMES } from "../manifest/output_dir.ts";
import { FORMATS } from "../output/formats.ts";
import { failedWith, SystemError } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { isInside, relative, resolve, sep } from "../platform/path.ts";
import { removeFolder } from "../process/scratch.ts";
import type { ResultEntry } from "./entries.ts";
import { markRawOutput, rawMarksDir } from "./raw_output.ts";
import { ensureEvidenceRoot, evidenceRefusal } from "./root.ts";

/** Past this, writing would hold up other calls. */
const SYNC_WRITE_BYTES = 256 * 1024;
/** What a large output must leave free, for its own record and for the small calls after it. */
const HEADROOM_BYTES = 128 * 1024;
/** Far more than it takes to end a tool that is past its deadline. */
const OVERTIME_MS = 60_000;

/** Removes the mark on the output of a call whose tool writes it, and so does not redact it. */
const unmarkers = new WeakMap<OutputPath, () => void>();
const swept = new Set<string>();

function namedFolder(template: string, root: string, scanId: string): string {
  const filled = fill(splitPlaceholders(template), (name) => name === "scan_id" ? scanId : root);
  const dir = resolve(root, filled);
  const [top = ""] = relative(root, dir).split(sep);
  if (isInside(root, dir) && top !== "" && !RESERVED_NAMES.includes(top.toLowerCase())) {
    return dir;
  }
  const reserved = RESERVED_NAMES.join(", ");
  const rule = `must lie inside the evidence root, in a folder other than ${reserved}`;
  const fix = 'write output_dir = "{evidence_dir}/{scan_id}-name"';
  throw new ToolCladError("invalid_manifest", `output_dir ${quoted(template)} ${rule}; ${fix}`);
}

export function outputPathFor(
  { name, backend, output, tool }: Operation,
  root: string,
  scanId: string,
): OutputPath {
  const extension = FORMATS[backend.writesJson ? "json" : output.format].extension;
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

/** As records name it: from the evidence root, with forward slashes. */
function recordedPath({ evidenceRoot }: Plan, path: string): string {
  return path.slice(evidenceRoot.length + 1).replaceAll(sep, "/");
}

function stderrFile({ outputPath }: Plan): string {
  return outputPath.file.replace(/\.\w+$/, ".stderr");
}

/** What a call's result record says of its files. `stored` is what `storeOutput` gave. */
export function recordedFiles(
  plan: Plan,
  { output_hash, stderr_hash }: Pick<Envelope, "output_hash" | "stderr_hash">,
  stored: boolean,
): Pick<ResultEntry, "output_hash" | "output_path" | "stderr_hash" | "stderr_path"> {
  return {
    output_hash,
    output_path: stored ? recordedPath(plan, plan.outputPath.file) : undefined,
    stderr_hash,
    stderr_path: stored && stderr_hash ? recordedPath(plan, stderrFile(plan)) : undefined,
  };
}

function makeFolders({ evidenceRoot: root, outputPath: { dir, named } }: Plan): void {
  if (!named) return platform.files.makeDir(dir);
  // Step by step, so that no link on the way is followed.
  let folder = root;
  for (const part of relative(root, dir).split(sep)) ensureEvidenceRoot(folder += sep + part);
}

/** Makes the folders before the tool starts, so that a disk that cannot take them refuses the call. */
export function prepareOutput(plan: Plan): void {
  const { evidenceRoot: root, outputPath, scanId, timeoutMs } = plan;
  ensureEvidenceRoot(root);
  if (isMadeLater(plan) || (!outputPath.captured && !toolWritesThere(plan))) return;
  try {
    makeFolders(plan);
    if (!toolWritesThere(plan)) return;
    const note = {
      output_path: recordedPath(plan, outputPath.file),
      lifetime_ms: timeoutMs + OVERTIME_MS,
    };
    unmarkers.set(outputPath, markRawOutput(root, scanId, note));
  } catch (thrown) {
    if (!(thrown instanceof SystemError)) throw thrown;
    if (platform.files.lstat(outputPath.dir)) discardOutput(plan);
    throw evidenceRefusal(root, visible(thrown.message));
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
  unmarkers.get(outputPath)?.();
}

/** Not every runtime can ask for the free space, so the room is taken for a moment. */
function requireHeadroom(path: string): void {
  const probe = `${path}.${platform.randomHex(8)}.tmp`;
  try {
    platform.files.create(probe, new Uint8Array(HEADROOM_BYTES));
  } finally {
    if (platform.files.lstat(probe)) platform.files.remove(probe);
  }
}

async function write(path: string, bytes: Uint8Array): Promise<void> {
  if (bytes.length <= SYNC_WRITE_BYTES) return platform.files.create(path, bytes);
  await platform.files.createAsync(path, bytes);
}

/** A process's first call clears up after those that were killed. */
async function sweepOnce(root: string): Promise<void> {
  swept.add(root);
  try {
    if (platform.files.lstat(rawMarksDir(root))) {
      await (await import("./leftovers.ts")).removeLeftovers(root);
    }
  } catch { /* That is no fault of this call. A prune or a server will report it. */ }
}

/**
 * Stores the output and stderr as they were hashed, unless `capture = false`. If they do not fit,
 * it leaves nothing and throws a `SystemError`.
 */
export async function storeOutput(
  plan: Plan,
  bytes: Uint8Array,
  stderr?: Uint8Array,
): Promise<boolean> {
  const { evidenceRoot: root, outputPath, scanId } = plan;
  const { dir, file, captured } = outputPath;
  const files = new Map([[file, bytes]]);
  if (stderr?.length) files.set(stderrFile(plan), stderr);
  const removeFiles = async (): Promise<void> => {
    for (const path of files.keys()) await platform.files.removeTree(path);
  };
  if (toolWritesThere(plan)) {
    // What the tool left there is neither capped nor redacted.
    await removeFiles();
    unmarkers.get(outputPath)?.();
    if (!captured) discardOutput(plan);
  }
  if (!swept.has(root)) await sweepOnce(root);
  if (!captured) return false;
  if (isMadeLater(plan) && platform.files.lstat(dir)?.kind !== "dir") platform.files.makeDir(dir);
  try {
    for (const [path, content] of files) await write(path, content);
    const large = bytes.length + (stderr?.length ?? 0) > HEADROOM_BYTES;
    if (large || toolWritesThere(plan)) requireHeadroom(file);
    return true;
  } catch (thrown) {
    // No record will name any of it, so no prune would ever take it.
    await (recordedPath(plan, dir).includes(scanId) ? removeFolder(dir) : removeFiles())
      .catch(() => {});
    throw thrown;
  }
}
