import { utf8 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { type ProcessResult, runProcess } from "../../process/run.ts";
import { makeScratch } from "../../process/scratch.ts";
import { CANCELLED, timedOutAfter } from "../failure.ts";
import type { Outcome, Plan, RunContext, Runner } from "../runner.ts";
import type { CommandRequest } from "./plan.ts";

type Verdict = Pick<Outcome, "status" | "error">;

function verdictOn(result: ProcessResult, plan: Plan<CommandRequest>): Verdict {
  if (result.ended === "timeout") return timedOutAfter(plan.timeoutMs);
  if (result.ended === "cancelled") return CANCELLED;
  if (result.signal) return { status: "error", error: `Process was ended by ${result.signal}` };
  const successes = plan.request.template.section.success_exit_codes ?? [0];
  if (successes.includes(result.exitCode)) return { status: "success" };
  return { status: "error", error: `Process exited with code ${result.exitCode}` };
}

/** `undefined` if the tool removed the file, or put a link or anything else in its place. */
function readOutputFile(
  path: string,
  maxBytes: number,
): Pick<Outcome, "output" | "truncated"> | undefined {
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

function outcomeOf(result: ProcessResult, plan: Plan<CommandRequest>): Outcome {
  const { request: { outputFile }, maxBytes } = plan;
  const outcome: Outcome = {
    ...verdictOn(result, plan),
    output: result.stdout,
    truncated: result.stdoutTruncated,
    exitCode: result.ended === "exit" ? result.exitCode : -1,
    stderr: result.stderr,
    stderrTruncated: result.stderrTruncated,
    held: result.held,
  };
  if (outputFile === undefined) return outcome;
  let written: ReturnType<typeof readOutputFile>;
  let fault = "the tool left no regular file at {_output_file}";
  try {
    written = readOutputFile(outputFile, maxBytes);
  } catch (thrown) {
    fault = `the tool ran, but its {_output_file} cannot be read: ${messageOf(thrown)}`;
  }
  // A tool that failed before it wrote anything has often said why on stdout.
  if (outcome.status !== "success") {
    return written?.output.length ? { ...outcome, ...written } : outcome;
  }
  if (written) return { ...outcome, ...written };
  return { ...outcome, status: "error", error: fault };
}

async function run(plan: Plan<CommandRequest>, { signal }: RunContext): Promise<Outcome> {
  const { request, evidenceRoot, scanId, timeoutMs, maxBytes } = plan;
  const { outputFile } = request;
  const launch = request.launch.floors
    ? await (await import("../../process/version.ts")).withCheckedPrograms(request.launch, signal)
    : request.launch;
  if (outputFile !== undefined) refusing(() => platform.files.create(outputFile, ""));
  const scratch = makeScratch(evidenceRoot, scanId);
  let reused = false;
  try {
    const result = await runProcess(launch, {
      scratchDir: scratch.dir,
      writable: request.outputDir === undefined ? [] : [request.outputDir],
      stdin: request.stdin === undefined ? undefined : utf8(request.stdin),
      timeoutMs,
      maxBytes,
      signal,
    });
    reused = request.unmadeOutputDir !== undefined && scratch.reuseAs(request.unmadeOutputDir);
    return outcomeOf(result, plan);
  } finally {
    if (!reused) await scratch.remove();
  }
}

export const createRunner = (): Runner<CommandRequest> => ({ run });
