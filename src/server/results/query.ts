import { messageOf, ToolCladError } from "../../core/errors.ts";
import { narrows } from "../../output/narrow.ts";
import type { Selection } from "../../output/query.ts";
import { findResult, keepResult, type ResultStorage, type StoredResult } from "./stored_result.ts";

/** A query of a larger result runs in a worker, and a pattern, which is slower, sooner. */
const SMALL_BYTES = 256 * 1024;
/** The result's bytes, its text, its objects and what the query builds. */
const WEIGHT = 8;

/** How many of one caller's queries may wait for a worker, or run in one. */
const MOST_QUERIES = 16;

const underWay = new Map<string, number>();

async function counted<T>(owner: string, work: () => Promise<T>): Promise<T> {
  const count = underWay.get(owner) ?? 0;
  if (count >= MOST_QUERIES) {
    throw new ToolCladError("busy", `${count} of your queries are under way: wait for one to end`);
  }
  underWay.set(owner, count + 1);
  return await work().finally(() => {
    const left = underWay.get(owner)! - 1;
    if (left > 0) underWay.set(owner, left);
    else underWay.delete(owner);
  });
}

/** Applies a caller's query and narrowing to the `results` that were stored. */
export async function query(
  handle: string,
  { query, match, count_by, first, last, count }: Selection,
  storage: ResultStorage,
  signal: AbortSignal | undefined,
): Promise<StoredResult> {
  const { format, bytes } = findResult(handle, storage);
  // A worker's answer is kept, so that paging through it does not run the query again.
  const asked = { query, match, count_by, first, last, count };
  const key = `${handle} ${JSON.stringify(asked)}`;
  const earlier = (): StoredResult | undefined => storage.store.get(storage.owner, key);
  if (earlier()) return earlier()!;

  const { offload, runHere } = await import("../../pipeline/worker/offload.ts");
  const job = { format, asked };
  const isSmall = bytes.length <= (match === undefined ? SMALL_BYTES : SMALL_BYTES / 4);
  const refuse = (why: string): never => {
    throw new ToolCladError(
      "invalid_arguments",
      `${narrows(asked) ? "narrowing" : "'query'"} failed: ${why}`,
    );
  };
  const { owner } = storage;
  const options = { bytes: WEIGHT * bytes.length, toDisk: true, signal, owner };
  const run = (): ReturnType<typeof runHere<"query">> =>
    (isSmall ? runHere("query", job, bytes) : offload("query", job, bytes, options)).catch((
      thrown,
    ) => refuse(messageOf(thrown)));
  const { answer, output } = await (isSmall ? run() : counted(owner, run));
  if ("fault" in answer) {
    output.release();
    return refuse(answer.fault);
  }
  const selected = { format: answer.format, bytes: output };
  if (isSmall || earlier()) return { ...selected, passing: true };
  keepResult(selected, storage, key);
  return selected;
}
