import { utf8 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { stagesOf } from "../../core/template/command.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { REPORT_BYTES } from "../../process/pipe.ts";
import { type ProcessResult, runProcess } from "../../process/run.ts";
import { makeScratch } from "../../process/scratch.ts";
import { CANCELLED, timedOutAfter } from "../failure.ts";
import type { Outcome, Plan, Remote, RunContext, Runner } from "../runner.ts";
import { capped, endOfPipe, pipeLaunch } from "./pipe.ts";
import type { CommandRequest } from "./plan.ts";

type Verdict = Pick<Outcome, "status" | "error">;
type Written = Pick<Outcome, "output" | "truncated">;

/** `fault` says why the exit code is a failure, if it is one. */
function verdictOn(result: ProcessResult, fault: string | undefined, { timeoutMs }: Plan): Verdict {
  if (result.ended === "timeout") return timedOutAfter(timeoutMs);
  if (result.ended === "cancelled") return CANCELLED;
  if (result.signal) return { status: "error", error: `Process was ended by ${result.signal}` };
  return fault === undefined ? { status: "success" } : { status: "error", error: fault };
}

/** Why the exit code of a program, or of a pipe's last stage, is a failure. */
function exitFault({ request }: Plan<CommandRequest>, code: number): string | undefined {
  const successes = stagesOf(request.template).at(-1)!.section.success_exit_codes ?? [0];
  return successes.includes(code) ? undefined : `Process exited with code ${code}`;
}

/** `undefined` if the tool removed the file, or put a link or anything else in its place. */
function readOutputFile(path: string, maxBytes: number): Written | undefined {
  const seen = platform.files.lstat(path);
  if (seen?.kind !== "file") return undefined;
  const file = platform.files.open(path, "read");
  try {
    if (file.info().inode !== seen.inode) return undefined;
    const capture = new Capture(maxBytes);
    capture.add(file.read(0, Math.min(seen.size, maxBytes + 1)));
    return { output: capture.bytes(), truncated: capture.truncated };
  } finally {
    file.close();
  }
}

function outcomeOf(ran: ProcessResult, plan: Plan<CommandRequest>, read = readOutputFile): Outcome {
  const [result, fault] = plan.request.launch.pipe
    ? endOfPipe(ran, plan)
    : [ran, exitFault(plan, ran.exitCode)];
  const { request: { outputFile }, maxBytes } = plan;
  const outcome: Outcome = {
    ...verdictOn(result, fault, plan),
    output: result.stdout,
    truncated: result.stdoutTruncated,
    exitCode: result.ended === "exit" ? result.exitCode : -1,
    stderr: result.stderr,
    stderrTruncated: result.stderrTruncated,
    held: result.held,
  };
  if (outputFile === undefined) return outcome;
  let written: Written | undefined;
  let unread = "the tool left no regular file at {_output_file}";
  try {
    written = read(outputFile, maxBytes);
  } catch (thrown) {
    unread = `the tool ran, but its {_output_file} cannot be read: ${messageOf(thrown)}`;
  }
  // A tool that failed before it wrote anything has often said why on stdout.
  if (outcome.status !== "success") {
    return written?.output.length ? { ...outcome, ...written } : outcome;
  }
  if (written) return { ...outcome, ...written };
  return { ...outcome, status: "error", error: unread };
}

/** A host's result is judged as this machine's is, unless the tool's own exit code never came. */
async function runThere(
  plan: Plan<CommandRequest>,
  remote: Remote,
  context: RunContext,
): Promise<Outcome> {
  const { runOnHost } = await import("./remote.ts");
  const { file, failure, warnings, ...result } = await runOnHost(plan, remote, context);
  const outcome = outcomeOf(result, plan, (_, maxBytes) => {
    if (!file) return undefined;
    const [output, truncated] = capped(file.bytes(), file.truncated, maxBytes);
    return { output, truncated };
  });
  return { ...outcome, warnings, ...failure && { status: "error", error: failure } };
}

async function run(plan: Plan<CommandRequest>, context: RunContext): Promise<Outcome> {
  if (plan.remote) return await runThere(plan, plan.remote, context);
  const { signal, watch } = context;
  const { request, evidenceRoot, scanId, timeoutMs, maxBytes } = plan;
  const { outputFile } = request;
  const checked = request.launch.floors
    ? await (await import("../../process/version.ts")).withCheckedPrograms(request.launch, signal)
    : request.launch;
  const launch = checked.pipe ? pipeLaunch({ ...request, launch: checked }) : checked;
  if (outputFile !== undefined) refusing(() => platform.files.create(outputFile, ""));
  const scratch = makeScratch(evidenceRoot, scanId);
  let reused = false;
  try {
    const result = await runProcess(launch, {
      scratchDir: scratch.dir,
      writable: request.outputDir === undefined ? [] : [request.outputDir],
      stdin: request.stdin === undefined ? undefined : utf8(request.stdin),
      timeoutMs,
      maxBytes: launch.pipe ? maxBytes + REPORT_BYTES : maxBytes,
      signal,
      watch,
    });
    reused = request.unmadeOutputDir !== undefined && scratch.reuseAs(request.unmadeOutputDir);
    return outcomeOf(result, plan);
  } finally {
    if (!reused) await scratch.remove();
  }
}

export const createRunner = (): Runner<CommandRequest> => ({
  run,
  judge(plan, { exitCode = 0 }) {
    const error = exitFault(plan, exitCode);
    return { status: error ? "error" : "success", error, exitCode };
  },
});
