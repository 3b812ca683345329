/** Deletes stored outputs so that the ledger accounts for them: for a prune, and for retention. */
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { join } from "../platform/path.ts";
import { removeFolder } from "../process/scratch.ts";
import type { Config } from "../project/config/keys.ts";
import { openLedger } from "./ledger.ts";
import {
  checkOutput,
  hasFiles,
  type Named,
  ownFolder,
  reachFile,
  type Stored,
  storedFiles,
} from "./outputs.ts";
import type { Pace } from "./pace.ts";
import { deletedSince, RecordReader } from "./reader.ts";
import type { Entry } from "./record.ts";

/** A removal mostly waits for the disk. */
const AT_ONCE = 16;

/** The records after `after`, up to and with `through`. */
export interface Stretch {
  readonly after: number;
  readonly through: number;
}

/** How many outputs were changed or removed with no record of it, which a deletion must not hide. */
export async function countDamage(
  root: string,
  { after, through }: Stretch,
  pace: Pace,
): Promise<number> {
  const damaged: number[] = [];
  for (const record of new RecordReader(root, after).read(through)) {
    if (hasFiles(record) && await checkOutput(root, record, pace)) damaged.push(record.seq);
    await pace();
  }
  if (damaged.length === 0) return 0;
  // One may have gone out of turn, or to another process meanwhile, which wrote that down first.
  const deleted = deletedSince(root, after);
  return damaged.filter((seq) => !deleted.covers(seq)).length;
}

/** Removes the folder that is named for the call; in a folder that calls share, only its files. */
export async function removeOutput(
  root: string,
  record: Named,
): Promise<void> {
  const folder = ownFolder(root, record);
  if (folder) return await removeFolder(folder);
  for (const { path } of storedFiles(record)) {
    const file = reachFile(root, path);
    if (file) await platform.files.removeTree(file);
  }
}

/**
 * Appends the entries, and then deletes the outputs. Only on a full disk do some outputs go first,
 * as few as make room for the entries. Gives the error of the first output that would not go.
 */
export async function deleteOutputs(
  root: string,
  config: Config,
  entries: readonly Entry[],
  { after, through }: Stretch,
  pace: Pace,
): Promise<unknown> {
  const ledger = openLedger(root, { evidence: { ...config.evidence, sync: true } });
  const unwritten = [...entries];
  /** Gives the refusal if the disk is full. */
  async function writeEntries(): Promise<unknown> {
    for (; unwritten.length > 0; unwritten.shift()) {
      try {
        await ledger.append(unwritten[0]!);
      } catch (thrown) {
        if (failedWith((thrown as Error).cause, "ENOSPC", "EDQUOT")) return thrown;
        throw thrown;
      }
    }
  }

  let full: unknown;
  let stuck: unknown;
  const records = new RecordReader(root, after).read(through);
  async function removeWhile(wanted: () => Promise<unknown> | boolean): Promise<void> {
    for (let next; await wanted() && !(next = records.next()).done;) {
      // One output that cannot be removed must not keep all the later ones.
      if (hasFiles(next.value)) {
        await removeOutput(root, next.value).catch((thrown) => stuck ??= thrown);
      }
      if (!full) await pace();
    }
  }
  try {
    await removeWhile(async () => full = await writeEntries());
    if (full) throw full;
    await Promise.all(Array.from({ length: AT_ONCE }, () => removeWhile(() => true)));
  } finally {
    records.return(undefined);
  }
  return stuck;
}

/** What a file takes at least, on most file systems. */
const BLOCK_BYTES = 4096;

function roomOf(path: string): number {
  const info = platform.files.lstat(path);
  if (info?.kind !== "dir") return Math.ceil((info?.size ?? 0) / BLOCK_BYTES) * BLOCK_BYTES;
  try {
    return platform.files.list(path)
      .reduce((sum, { name }) => sum + roomOf(join(path, name)), BLOCK_BYTES);
  } catch (thrown) {
    if (failedWith(thrown, "ENOENT", "EACCES", "ENAMETOOLONG")) return BLOCK_BYTES;
    throw thrown;
  }
}

/** About how much of the disk `removeOutput` would free. */
export function roomOfOutput(root: string, record: Stored): number {
  const folder = ownFolder(root, record);
  if (folder) return roomOf(folder);
  return storedFiles(record).map(({ path }) => reachFile(root, path))
    .reduce((sum, path) => sum + (path ? roomOf(path) : 0), 0);
}
