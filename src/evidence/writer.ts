/**
 * Appends to the ledger without a lock, so that no writer, dead or stopped, can hold up another.
 *
 * A writer finds the last record, appends a line that follows it (`O_APPEND`), and reads back. The
 * first whole line to follow a record has the next place; a writer whose line was not first tries
 * again. Nothing is overwritten, so every reader, at any later time, agrees on which line won.
 */
import { utf8 } from "../core/encoding.ts";
import { failedWith, type OpenFile } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { dirname } from "../platform/path.ts";
import {
  closeRecord,
  type Entry,
  type Head,
  MAX_RECORD_BYTES,
  ORIGIN,
  recordBody,
  signatureField,
  type Tail,
} from "./record.ts";
import { ensureEvidenceRoot } from "./root.ts";
import {
  ledgerDir,
  LINE_FEED,
  removeIfThere,
  SEGMENT_BYTES,
  segmentPath,
  syncPath,
} from "./segments.ts";
import type { Signer } from "./signatures.ts";
import { endsAt, findTail, newestSegment, successors } from "./tail.ts";

export interface WriteOptions {
  readonly sync: boolean;
  readonly sign: Signer | undefined;
}

const ROLLOVER: Entry = { kind: "rollover" };
// Each lost round is another writer's success, so only a faulty file system comes near this.
const MAX_ROUNDS = 2000;

/** Whether this record is the very last thing in the file. */
function endsWith(file: OpenFile, tail: Tail): boolean {
  return endsAt(file, tail, true);
}

/** Appends a line that follows `tail`. Gives the new tail if the line won its place. */
async function claim(
  file: OpenFile,
  tail: Tail,
  entry: Entry,
  sign: Signer | undefined,
  clean: boolean,
): Promise<Tail | undefined> {
  let text = recordBody(entry, tail, tail.end);
  if (sign) {
    text += signatureField(await sign(text));
    if (!successors(file, tail).next().done) return undefined; // Overtaken while signing.
  }
  const { line, hash } = closeRecord(text);
  const size = clean ? tail.end : file.info().size;
  const torn = size > tail.end && file.read(size - 1, 1)[0] !== LINE_FEED;
  const bytes = utf8(torn ? `\n${line}` : line);
  if (bytes.length > MAX_RECORD_BYTES) throw new Error("the record is larger than 16 MiB");
  file.append(bytes);

  const closed = entry.kind === "rollover";
  const mine = { seq: tail.seq + 1, hash, end: tail.end + bytes.length, closed };
  if (endsWith(file, mine)) return mine;
  const [winner] = successors(file, tail);
  return winner?.hash === hash ? winner : undefined;
}

/** One process's way into one ledger. Its appends must not overlap. */
export class Writer {
  readonly #root: string;
  readonly #dir: string;
  // Where the last append went. Both are only hints, and are checked against the file.
  #segment: number | undefined;
  #last: Tail | undefined;

  constructor(root: string) {
    this.#root = root;
    this.#dir = ledgerDir(root);
  }

  async append(entry: Entry, { sync, sign }: WriteOptions): Promise<void> {
    // What the first record of the current segment must follow, once that is known.
    let opening: Head | undefined;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if (this.#segment === undefined) opening = this.#locate();
      const file = this.#open();
      if (!file) continue;
      try {
        const clean = this.#last !== undefined && endsWith(file, this.#last);
        const tail = clean ? this.#last : findTail(file) ?? this.#begin(file, opening);
        if (!tail) {
          this.#moveTo(undefined);
        } else if (tail.closed) {
          if (sync) await file.sync();
          this.#moveTo(tail.seq + 1);
          opening = tail;
        } else {
          if (sync && !this.#last) await this.#syncFolders();
          const next = tail.end >= SEGMENT_BYTES ? ROLLOVER : entry;
          this.#last = await claim(file, tail, next, sign, clean);
          if (this.#last && next === entry) return sync ? await file.sync() : undefined;
        }
      } finally {
        file.close();
      }
    }
    throw new Error("other writers kept taking the next place");
  }

  #moveTo(segment: number | undefined): void {
    this.#segment = segment;
    this.#last = undefined;
  }

  #locate(): Head | undefined {
    ensureEvidenceRoot(this.#root);
    const newest = newestSegment(this.#dir);
    if (newest === undefined) platform.files.makeDir(this.#dir, { recursive: true });
    this.#moveTo(newest ?? 1);
    return newest === undefined ? ORIGIN : undefined;
  }

  #open(): OpenFile | undefined {
    try {
      return platform.files.open(segmentPath(this.#dir, this.#segment!), "append");
    } catch (thrown) {
      this.#moveTo(undefined);
      if (failedWith(thrown, "ENOENT")) return undefined; // The folder has been moved away.
      throw thrown;
    }
  }

  /** The place for a segment's first record, unless opening it has revived a pruned one. */
  #begin(file: OpenFile, opening: Head | undefined): Tail | undefined {
    const segment = this.#segment!;
    // A prune deletes a segment only once a later one holds a record.
    if ((newestSegment(this.#dir) ?? 0) > segment) {
      if (file.info().size === 0) removeIfThere(segmentPath(this.#dir, segment));
      return undefined;
    }
    return opening && { seq: opening.seq, hash: opening.hash, end: 0, closed: false };
  }

  async #syncFolders(): Promise<void> {
    await Promise.all([this.#dir, this.#root].map(syncPath));
    // A folder that we may not read is not one in which we have just made the root.
    await syncPath(dirname(this.#root)).catch((thrown) => {
      if (!failedWith(thrown, "EACCES")) throw thrown;
    });
  }
}
