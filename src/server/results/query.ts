import { messageOf, ToolCladError } from "../../core/errors.ts";
import { narrows } from "../../output/narrow.ts";
import type { Selection } from "../../output/query.ts";
import { findResult, keepResult, type ResultStorage, type StoredResult } from "./stored_result.ts";

/** A query of a larger result runs in a worker, and a pattern, which is slower, sooner. */
const SMALL_BYTES = 256 * 1024;
/** The result's bytes, its text, its objects and what the query builds. */
const WEIGHT = 8;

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
  const { answer, output } =
    await (isSmall
      ? runHere("query", job, bytes)
      : offload("query", job, bytes, { bytes: WEIGHT * bytes.length, toDisk: true, signal }))
      .catch((thrown) => refuse(messageOf(thrown)));
  if ("fault" in answer) {
    output.release();
    return refuse(answer.fault);
  }
  const selected = { format: answer.format, bytes: output };
  if (isSmall || earlier()) return { ...selected, passing: true };
  keepResult(selected, storage, key);
  return selected;
}
