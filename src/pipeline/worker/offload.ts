/** Giving a task to a worker, once there is memory for it. */
import { startDeadline } from "../../core/async.ts";
import { blocksOf, type ByteSource } from "../../output/encoded.ts";
import { MIB } from "../../output/size.ts";
import { takeTurns } from "../../output/turns.ts";
import { toBytes } from "../../platform/bytes.ts";
import { runJob } from "../../platform/worker.ts";
import { MemoryPool } from "./memory_pool.ts";
import { PARSE_WORKER_URL } from "./parse_worker_url.ts";
import { Spool } from "./spool.ts";
import type { AnswerOf, JobOf, TaskName } from "./tasks.ts";

const POOL_BYTES = 576 * MIB;
/** No task counts for less, which also bounds how many run at once. */
const LEAST_SHARE = 144 * MIB;
/** No task counts for more, so that a small one can run beside the largest. */
const MOST_SHARE = POOL_BYTES - LEAST_SHARE;

const pool = new MemoryPool(POOL_BYTES);

export interface OffloadOptions {
  /** The memory that the task is expected to take. */
  readonly bytes: number;
  /** Whether large output may go to disk. */
  readonly toDisk: boolean;
  readonly signal?: AbortSignal | undefined;
  /** The caller that it is done for. Callers take turns. */
  readonly owner?: string | undefined;
}

/** A task's answer and what it wrote, which the caller releases. */
export interface Done<Name extends TaskName> {
  readonly answer: AnswerOf<Name>;
  readonly output: Spool;
}

/** Does a task on this thread. */
export async function runHere<Name extends TaskName>(
  name: Name,
  job: JobOf<Name>,
  input: ByteSource,
  output = new Spool(),
): Promise<Done<Name>> {
  const { runTask } = await import("./tasks.ts");
  const answer = await runTask(name, job, {
    bytes: input.read(0, input.length),
    write: (data) => output.append(toBytes(data)),
    turn: takeTurns(),
  });
  return { answer, output };
}

/** Does a task in a worker. Throws an `Error` that says why, if the worker does not finish. */
export async function offload<Name extends TaskName>(
  name: Name,
  job: JobOf<Name>,
  input: ByteSource,
  { bytes, toDisk, signal, owner }: OffloadOptions,
): Promise<Done<Name>> {
  const output = new Spool(toDisk);
  const inputMiB = Math.ceil(input.length / MIB);
  const seconds = 60 + 10 * inputMiB;

  async function work(): Promise<Done<Name>> {
    const deadline = startDeadline(seconds * 1000, signal);
    const outcome = await runJob<AnswerOf<Name>>(PARSE_WORKER_URL, [name, job], {
      input: blocksOf(input),
      inputBytes: input.length,
      onOutput: (chunk) => output.append(chunk),
      heapMiB: Math.min(768 + Math.ceil(3 * bytes / MIB), 4096),
      signal: deadline.signal,
    }).finally(deadline.dispose);
    if (outcome.ended === "answered") return { answer: outcome.answer, output };
    // A program that bundles the library may have left the worker's file behind.
    if (outcome.ended === "unavailable") return await runHere(name, job, input, output);
    throw new Error(deadline.expired() ? `it took more than ${seconds} s` : outcome.reason);
  }

  try {
    return await pool.use(Math.min(Math.max(bytes, LEAST_SHARE), MOST_SHARE), work, signal, owner);
  } catch (thrown) {
    output.release();
    throw signal?.aborted ? new Error("the call was cancelled") : thrown;
  }
}
