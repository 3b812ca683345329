/** A bundle is a folder laid out like an evidence root, with a note of the head that it had. */
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { BUNDLE_FILE } from "../manifest/output_dir.ts";
import { platform } from "../platform/mod.ts";
import { dirname, isInside, join } from "../platform/path.ts";
import { hasFiles, reachFile, readPieces, stepsOf, storedFiles } from "./outputs.ts";
import { decode, type Head } from "./record.ts";
import { ledgerDir, listSegments, segmentPath } from "./segments.ts";
import { formatHead, noLedger, parseHead, type Verdict, verifyLedger } from "./verify.ts";
import { walkLedger } from "./walk.ts";

const BUNDLE_VERSION = 1;
const MOST_ROUNDS = 10;

/** A file that has just been deleted leaves no copy. */
async function copyFile(from: string, to: string): Promise<void> {
  if (platform.files.lstat(to)) return;
  platform.files.makeDir(dirname(to), { recursive: true });
  const copy = platform.files.open(to, "append");
  const found = await readPieces(from, (piece) => copy.append(piece)).finally(copy.close);
  if (!found) platform.files.remove(to);
}

/** Copies the ledger as it now is, and the outputs that the bundle does not have yet. */
async function copyEvidence(root: string, bundle: string, signal?: AbortSignal): Promise<Head> {
  await platform.files.removeTree(ledgerDir(bundle));
  for (const segment of listSegments(ledgerDir(root))) {
    await copyFile(segmentPath(ledgerDir(root), segment), segmentPath(ledgerDir(bundle), segment));
  }
  const { head } = await walkLedger(bundle, async (record) => {
    for (const { path } of hasFiles(record) ? storedFiles(record) : []) {
      const file = reachFile(root, path);
      if (file) await copyFile(file, join(bundle, ...stepsOf(path)!));
    }
  }, signal);
  return head;
}

/** Whether the copy's fault came of a prune, or of retention, that was at work during the copy. */
async function wasOvertaken(
  root: string,
  { fault }: Verdict,
  signal?: AbortSignal,
): Promise<boolean> {
  return fault !== undefined &&
    (await verifyLedger(root, { signal })).fault?.message !== fault.message;
}

/** Copies the ledger and its outputs to a new folder, faults and all, and verifies the copy. */
export async function exportBundle(
  root: string,
  bundle: string,
  signal?: AbortSignal,
): Promise<Verdict> {
  if (listSegments(ledgerDir(root)).length === 0) throw noLedger(root);
  if (platform.files.lstat(bundle) || isInside(root, bundle)) {
    const message = `cannot export to ${
      quoted(bundle)
    }: name a new folder outside the evidence root`;
    throw new ToolCladError("io_error", message);
  }
  platform.files.makeDir(dirname(bundle), { recursive: true });
  platform.files.makeDir(bundle);
  try {
    for (let round = 1;; round++) {
      const head = await copyEvidence(root, bundle, signal);
      // No record at all is left of a ledger whose segments were pruned as they were listed.
      if (head.seq === 0 && round < MOST_ROUNDS) continue;
      const verdict = await verifyLedger(bundle, { signal });
      if (round < MOST_ROUNDS && await wasOvertaken(root, verdict, signal)) continue;
      const exported = new Date().toISOString();
      const note = { bundle_version: BUNDLE_VERSION, exported, head: formatHead(head) };
      platform.files.create(join(bundle, BUNDLE_FILE), `${JSON.stringify(note, null, 2)}\n`);
      return verdict;
    }
  } catch (thrown) {
    await platform.files.removeTree(bundle);
    throw thrown;
  }
}

/** The head that a bundle had when it was exported; `undefined` for a plain evidence root. */
export function bundleHead(folder: string): Head | undefined {
  const path = join(folder, BUNDLE_FILE);
  const info = platform.files.lstat(path);
  if (!info) return undefined;
  const refusal = (why: string): ToolCladError =>
    new ToolCladError("evidence_unavailable", `${quoted(path)} ${why}`);
  if (info.kind !== "file" || info.size > 65536) throw refusal("must be a small, plain file");
  const text = decode(platform.files.read(path));
  let note: { bundle_version?: unknown; head?: unknown } | null;
  try {
    note = JSON.parse(text);
  } catch {
    throw refusal("is not JSON");
  }
  if (note?.bundle_version !== BUNDLE_VERSION) {
    throw refusal(`must have bundle_version ${BUNDLE_VERSION}; a newer one needs a newer toolclad`);
  }
  const head = typeof note.head === "string" ? parseHead(note.head) : undefined;
  if (!head) throw refusal("must have a head of the form NUMBER:HASH");
  return head;
}
