/** Runs one job over a connection, and says truly how it ended. */
import { deferred, onAbort } from "../core/async.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { waitAtMost } from "../core/waiting.ts";
import type { Capture } from "../process/capture.ts";
import type { ProcessResult } from "../process/run.ts";
import { graceMs } from "../process/terminate.ts";
import type { Job } from "./job.ts";
import { refusalOf } from "./refusals.ts";
import type { Channel } from "./ssh/channel.ts";
import type { Connection } from "./ssh/connection.ts";
import { failedToLogIn, loginFailure, SSH_FAILED } from "./ssh/failures.ts";
import { sudoRefusal } from "./sudoers.ts";
import { Transcript } from "./transcript.ts";
import { wrapperFor } from "./wrapper.ts";

/** How long a host has, after the grace period, to say that it has ended the tool. */
const CONFIRM_MS = 5000;
/** A process that left the group can hold the session open for ever. */
const LINGER_MS = 1000;

const LOST = "the connection was lost during the call, so the tool may have run, wholly or in " +
  "part; check the host before calling again";
const UNCONFIRMED = "The host did not confirm that the tool has ended, so it may still be running.";
const UNSTOPPED = "sudo would not end the tool's processes, so some may still be running.";
const LEFT = "The tool left files in its output folder on the host, and they were not kept.";

export interface RemoteResult extends ProcessResult {
  /** Set when the exit code is not the tool's, or none came. */
  readonly failure?: string | undefined;
  /** The output file, if the tool left a regular one. */
  readonly file?: Capture | undefined;
  readonly warnings: readonly string[];
}

async function awaitEnd(
  channel: Channel,
  said: Transcript,
  job: Job,
  signal: AbortSignal | undefined,
): Promise<ProcessResult["ended"]> {
  const over = Promise.race([said.finished, channel.ended]);
  const stopped = deferred<ProcessResult["ended"]>();
  const timer = setTimeout(() => stopped.resolve("timeout"), job.timeoutMs);
  const stopListening = onAbort(signal, () => stopped.resolve("cancelled"));
  const ended = await Promise.race([over.then(() => "exit" as const), stopped.promise]);
  clearTimeout(timer);
  stopListening();
  if (ended === "exit") return said.marks.has("deadline") ? "timeout" : ended;
  channel.hangUp();
  await waitAtMost(graceMs() + CONFIRM_MS, over);
  return ended;
}

function failureOf(said: Transcript, job: Job): string | undefined {
  const [exit, file] = [said.marks.get("exit"), said.marks.get("file")];
  if (!exit) return LOST;
  if (file && said.fileBytes !== Math.min(Number(file[0]), job.maxBytes + 1)) {
    return "the output file could not be read back whole; the account must be able to read it, " +
      "and nothing may write to it once the tool has ended";
  }
  return job.sudo ? sudoRefusal(job, said) : undefined;
}

function resultOf(ended: ProcessResult["ended"], said: Transcript, job: Job): RemoteResult {
  const { marks, stderr } = said;
  const [code = "", by] = marks.get("exit") ?? [];
  const confirmed = ["exit", "killed", "refused"].some((name) => marks.has(name));
  const stdout = said.part("start");
  return {
    ended,
    exitCode: /^\d{1,3}$/.test(code) && !by ? Number(code) : -1,
    signal: by && `SIG${by}`,
    stdout: stdout?.bytes() ?? new Uint8Array(),
    stderr: stderr.bytes(),
    stdoutTruncated: stdout?.truncated ?? false,
    stderrTruncated: stderr.truncated,
    failure: ended === "exit" ? failureOf(said, job) : undefined,
    file: said.part("file"),
    warnings: [
      ended !== "exit" && !confirmed && UNCONFIRMED,
      marks.has("unstopped") && UNSTOPPED,
      marks.has("left") && LEFT,
    ].filter((warning) => warning !== false),
  };
}

/** Throws only if nothing ran. The job is sent once, whatever happens. */
export async function sendJob(
  connection: Connection,
  job: Job,
  signal?: AbortSignal,
): Promise<{ ended: ProcessResult["ended"]; said: Transcript }> {
  const scratch = connection.scratch.take();
  const script = wrapperFor(job, scratch);
  if (script.includes("\0")) {
    const why = "an argument or a variable holds a NUL byte";
    throw new ToolCladError(
      "invalid_arguments",
      `cannot start ${quoted(job.stages[0]!.argv[0]!)}: ${why}`,
    );
  }
  const said = new Transcript(job.maxBytes);
  signal?.throwIfAborted();
  const channel = await connection.open(said.onStdout, said.onStderr);
  job.watch?.(() => resultOf("exit", said, job));
  channel.send(script);
  if (job.stdin) channel.write(job.stdin);
  const ended = await awaitEnd(channel, said, job, signal);

  // The group's end follows the last mark: at once, unless it takes sudo.
  const closed = waitAtMost(LINGER_MS, channel.ended).then(() => (channel.kill(), channel.ended));
  connection.outlast(closed);
  // A process that outlives its call holds the session open, and then ssh has to be killed.
  closed.then((code) =>
    code !== null && said.marks.has("exit") && connection.scratch.give(scratch)
  );
  if (job.sudo || ended !== "exit") await closed;
  if (said.marks.has("exit")) connection.heard();

  const [reason] = said.marks.get("refused") ?? [];
  if (reason !== undefined && ended === "exit") throw refusalOf(reason, said, job);
  if (!channel.greeted() && ended === "exit") {
    const [code, printed] = [await closed, channel.preamble()];
    const neverSent = code === SSH_FAILED ? failedToLogIn(printed) : code !== null;
    if (neverSent) throw loginFailure(connection.destination, printed, code);
  }
  return { ended, said };
}

/** Like {@link sendJob}, but gives the result as a run on this machine would. */
export async function runJob(
  connection: Connection,
  job: Job,
  signal?: AbortSignal,
): Promise<RemoteResult> {
  const { ended, said } = await sendJob(connection, job, signal);
  return resultOf(ended, said, job);
}
