/**
 * Deletes old records and their outputs. The prune's own record is written first and every later
 * step can be repeated, so a prune that is killed leaves a ledger that verifies, and the next one
 * finishes its work. Only closed segments are touched, so others may append meanwhile.
 */
import { ToolCladError } from "../core/errors.ts";
import type { OpenFile } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import type { Config } from "../project/config/keys.ts";
import { isCallRecord } from "./calls.ts";
import { openLedger } from "./ledger.ts";
import { checkOutput, hasOutput, reach, stepsOf, type Stored } from "./outputs.ts";
import { type Head, parseLink, type PruneEntry } from "./record.ts";
import {
  ledgerDir,
  listSegments,
  openSegment,
  readLines,
  removeIfThere,
  segmentPath,
  syncPath,
} from "./segments.ts";
import { findTail } from "./tail.ts";
import { walkLedger } from "./walk.ts";

const STALE_COPY_MS = 60 * 60 * 1000;

/** What a prune would add to those that came before, and how far those reached. */
async function survey(
  root: string,
  before: string,
  signal: AbortSignal | undefined,
): Promise<{ entry: PruneEntry | undefined; pruned: number }> {
  for (let pruned = 0, round = 1;; round++) {
    const listing = listSegments(ledgerDir(root)).join();
    let through: Head | undefined;
    let [calls, damaged, old] = [0, 0, true];
    const { fault, prunedThrough } = await walkLedger(root, (record) => {
      old &&= record.time < before;
      if (!old || record.seq <= pruned || !isCallRecord(record)) return;
      through = record;
      if (record.kind !== "intent") calls++;
      if (hasOutput(record) && checkOutput(root, record)) damaged++;
    }, signal);

    const moved = listSegments(ledgerDir(root)).join() !== listing;
    if ((prunedThrough > pruned || moved) && round < 10) pruned = prunedThrough;
    else if (fault && fault.kind !== "leftover") {
      throw new ToolCladError(
        "evidence_unavailable",
        `nothing was pruned, since that would hide a fault: ${fault.message}. ` +
          "Export the ledger, then move its folder away to start a new one",
      );
    } else {
      const entry = through && {
        kind: "prune" as const,
        before,
        through_seq: through.seq,
        through_hash: through.hash,
        calls,
        damaged_outputs: damaged,
      };
      return { entry, pruned };
    }
  }
}

/** Removes the folder that is named for the call; in a folder that calls share, only the file. */
async function removeOutput(root: string, { output_path, scan_id }: Stored): Promise<void> {
  const steps = stepsOf(output_path);
  if (!steps) return;
  const own = steps.slice(0, -1).findIndex((step) => scan_id !== "" && step.includes(scan_id));
  const path = own < 0 ? reach(root, steps, "file") : reach(root, steps.slice(0, own + 1), "dir");
  if (path) await platform.files.removeTree(path);
}

/** Where the first record after `through` starts. */
function firstKept(file: OpenFile, through: number, size: number): number {
  for (const { bytes, start } of readLines(file, 0, size)) {
    const link = parseLink(bytes);
    if (typeof link !== "string" && link.seq > through) return start;
  }
  return 0;
}

/** Takes the records up to `through` out of a segment, in one step. */
async function cutSegment(dir: string, segment: number, through: number): Promise<void> {
  const path = segmentPath(dir, segment);
  const file = openSegment(dir, segment);
  if (!file) return;
  try {
    const tail = findTail(file);
    if (!tail || tail.seq <= through) return removeIfThere(path);
    const start = tail.closed ? firstKept(file, through, tail.end) : 0;
    if (start === 0) return;
    // The copy ends with the rollover, so a writer that comes late still sees that it is closed.
    const copy = `${path}.${platform.randomHex(8)}.tmp`;
    try {
      platform.files.create(copy, file.read(start, tail.end - start));
      await syncPath(copy);
      // Another prune may have cut or removed it meanwhile, and its work must not be undone.
      const unchanged = platform.files.lstat(path)?.inode === file.info().inode;
      if (unchanged) platform.files.rename(copy, path);
      else await cutSegment(dir, segment, through);
    } finally {
      removeIfThere(copy);
    }
  } finally {
    file.close();
  }
}

function removeStaleCopies(dir: string): void {
  for (const { name } of platform.files.list(dir)) {
    const made = name.endsWith(".tmp") && platform.files.lstat(join(dir, name))?.modifiedMs;
    if (made && made < Date.now() - STALE_COPY_MS) removeIfThere(join(dir, name));
  }
}

/** Prunes the calls from before a time. Gives its record, unless none was that old. */
export async function pruneLedger(
  root: string,
  config: Config,
  before: Date,
  signal?: AbortSignal,
): Promise<PruneEntry | undefined> {
  const { entry, pruned } = await survey(root, before.toISOString(), signal);
  const through = entry?.through_seq ?? pruned;
  if (through === 0) return undefined;
  if (entry) {
    const ledger = openLedger(root, { evidence: { ...config.evidence, sync: true } });
    await ledger.append({ kind: "rollover" });
    await ledger.append(entry);
  }
  await walkLedger(root, (record) => {
    if (record.seq <= through && hasOutput(record)) return removeOutput(root, record);
  }, signal);
  const dir = ledgerDir(root);
  for (const segment of listSegments(dir)) {
    if (segment <= through) await cutSegment(dir, segment, through);
  }
  removeStaleCopies(dir);
  return entry;
}
