/**
 * Deletes old records and their outputs. The prune's own record is written first and every later
 * step can be repeated, so a prune that is killed leaves a ledger that verifies, and the next one
 * finishes its work. Only closed segments are touched, so others may append meanwhile.
 */
import { ToolCladError } from "../core/errors.ts";
import { failedWith, type OpenFile } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import type { Config } from "../project/config/keys.ts";
import { isCallRecord } from "./calls.ts";
import type { Chain } from "./chain.ts";
import { countDamage, deleteOutputs } from "./deletion.ts";
import { removeLeftovers } from "./leftovers.ts";
import { startPace } from "./pace.ts";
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

/** What a prune would add to those that came before, and the chain that it would add it to. */
async function survey(
  root: string,
  before: string,
  signal: AbortSignal | undefined,
): Promise<{ through: Head | undefined; calls: number; chain: Chain }> {
  for (let pruned = 0, round = 1;; round++) {
    const listing = listSegments(ledgerDir(root)).join();
    let through: Head | undefined;
    let [first, calls, old] = [Infinity, 0, true];
    const chain = await walkLedger(root, (record) => {
      old &&= record.time < before;
      if (!old || record.seq <= pruned || !isCallRecord(record)) return;
      [first, through] = [Math.min(first, record.seq), record];
      if (record.kind !== "intent") calls++;
    }, signal);

    const { fault, prunedThrough } = chain;
    const moved = listSegments(ledgerDir(root)).join() !== listing;
    const countedAgain = first <= prunedThrough || (fault && prunedThrough > pruned);
    if ((countedAgain || moved) && round < 10) pruned = prunedThrough;
    else if (!fault || fault.kind === "leftover") return { through, calls, chain };
    else {
      throw new ToolCladError(
        "evidence_unavailable",
        `nothing was pruned, since that would hide a fault: ${fault.message}. ` +
          "Export the ledger, then move its folder away to start a new one",
      );
    }
  }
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
  warn?: (message: string) => void,
): Promise<PruneEntry | undefined> {
  await removeLeftovers(root, true);
  const { through: last, calls, chain } = await survey(root, before.toISOString(), signal);
  const through = last?.seq ?? chain.prunedThrough;
  if (through === 0) return undefined;
  const pace = startPace(signal);
  const unaccounted = { after: chain.deleted.through, through };
  const entry: PruneEntry | undefined = last && {
    kind: "prune",
    before: before.toISOString(),
    through_seq: last.seq,
    through_hash: last.hash,
    calls,
    damaged_outputs: await countDamage(root, unaccounted, pace),
  };
  const entries = entry ? [{ kind: "rollover" } as const, entry] : [];
  const stuck = await deleteOutputs(root, config, entries, { after: 0, through }, pace);
  // Its record stays, so that the next prune tries again.
  if (stuck) throw stuck;
  const dir = ledgerDir(root);
  for (const segment of listSegments(dir)) {
    if (segment > through) break;
    try {
      await cutSegment(dir, segment, through);
    } catch (thrown) {
      if (!failedWith(thrown, "ENOSPC", "EDQUOT")) throw thrown;
      warn?.(
        "the disk has no room to rewrite the ledger's oldest file, so some of the pruned records " +
          "are still in it; the next prune takes them out",
      );
      break;
    }
  }
  removeStaleCopies(dir);
  return entry;
}
