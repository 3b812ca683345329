/** Keeps the database's copy of the ledger up to date for as long as a process runs. */
import { startDeadline, untilAborted } from "../../core/async.ts";
import { messageOf } from "../../core/errors.ts";
import type { Queries } from "../postgres/database.ts";
import { Copier } from "./copier.ts";
import type { Notice } from "./resume.ts";

const LOOK_MS = 250;
const RETRY_MS = 1000;
const CLOSE_MS = 5000;

export interface Copying {
  /** How many records the database is not known to have, or `NaN` if the files cannot be read. */
  backlog(): number;
  /** Copies what is left, for at most 5 seconds. It never rejects: the files keep the rest. */
  close(): Promise<void>;
}

/** A failure is reported when it begins, and tried again until it ends. */
export function startCopying(sql: Queries, root: () => string, notice: Notice): Copying {
  const ended = new AbortController();
  let copier = new Copier(sql, root(), notice);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let closing: Promise<void> | undefined;
  let failing = false;

  async function copy(stopping: boolean): Promise<void> {
    if (copier.root !== root()) {
      await copier.catchUp(true, ended.signal);
      copier = new Copier(sql, root(), notice);
    }
    await copier.catchUp(stopping, ended.signal);
  }

  async function look(): Promise<void> {
    try {
      await copy(false);
      failing = false;
    } catch (thrown) {
      if (!failing && !closing) notice("ledger_copy_failed", { message: messageOf(thrown) });
      failing = true;
    }
    if (!closing) timer = setTimeout(() => looking = look(), failing ? RETRY_MS : LOOK_MS);
  }

  async function close(): Promise<void> {
    clearTimeout(timer);
    const deadline = startDeadline(CLOSE_MS);
    try {
      await untilAborted(looking.then(() => copy(true)), deadline.signal);
    } catch (thrown) {
      const why = deadline.expired() ? "the database took too long" : messageOf(thrown);
      const message = `the ledger's newest records may not be in the database: ${why}. ` +
        "The next toolclad to use this evidence root copies them";
      notice("ledger_copy_incomplete", { message });
    } finally {
      deadline.dispose();
      ended.abort();
    }
  }

  function backlog(): number {
    try {
      return copier.backlog();
    } catch {
      return NaN; // Copying meets the same fault, and reports it.
    }
  }

  let looking = look();
  return { backlog, close: () => closing ??= close() };
}
