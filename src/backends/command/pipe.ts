/** Runs `[[command.pipe]]` as one launch, and says which stage failed. */
import { stagesOf } from "../../core/template/command.ts";
import { Capture } from "../../process/capture.ts";
import type { Launch } from "../../process/launch.ts";
import { pipeArgv, readPipeEnd, type Stage } from "../../process/pipe.ts";
import { resolveProgram } from "../../process/program.ts";
import type { ProcessResult } from "../../process/run.ts";
import type { Plan } from "../runner.ts";
import type { CommandRequest } from "./plan.ts";

/** Each program of a request, as the manifest names it. */
export function plannedStages({ launch, template }: CommandRequest): Stage[] {
  const argvs = [launch.argv, ...launch.pipe ?? []];
  return stagesOf(template).map(({ section }, index) => ({
    argv: argvs[index]!,
    successCodes: section.success_exit_codes ?? [0],
  }));
}

/** A launch of this host that starts every stage, in one process group and one sandbox. */
export function pipeLaunch(request: CommandRequest): Launch {
  const { launch, launch: { confinement } } = request;
  const stages = plannedStages(request).map(({ argv: [name, ...rest], successCodes }) => ({
    argv: [resolveProgram(name!, launch), ...rest],
    successCodes,
  }));
  const [argv, files] = [pipeArgv(stages), stages.map(({ argv }) => argv[0]!)];
  return {
    ...launch,
    argv,
    confinement: confinement && { ...confinement, system: [...confinement.system, ...files] },
  };
}

export function capped(
  bytes: Uint8Array,
  wasCut: boolean,
  maxBytes: number,
): [Uint8Array, boolean] {
  if (bytes.length <= maxBytes) return [bytes, wasCut];
  const capture = new Capture(maxBytes);
  capture.add(bytes);
  return [capture.bytes(), true];
}

/** The result of a pipe that ran with `REPORT_BYTES` more than its cap, and why it failed if it did. */
export function endOfPipe(
  result: ProcessResult,
  { request, maxBytes }: Plan<CommandRequest>,
): [ProcessResult, string | undefined] {
  const stages = stagesOf(request.template);
  const end = readPipeEnd(stages.length, result.exitCode, result.stderr);
  const [stdout, stdoutTruncated] = capped(result.stdout, result.stdoutTruncated, maxBytes);
  const [stderr, stderrTruncated] = capped(end.stderr, result.stderrTruncated, maxBytes);
  const exitCode = end.exitCode ?? (end.failed === undefined ? result.exitCode : -1);
  const how = exitCode < 0 ? "failed" : `exited with code ${exitCode}`;
  const who = end.failed === undefined
    ? "The pipe"
    : `Stage ${end.failed + 1} of the pipe (${stages[end.failed]!.program})`;
  const fault = result.exitCode === 0 ? undefined : `${who} ${how}`;
  return [{ ...result, exitCode, stdout, stdoutTruncated, stderr, stderrTruncated }, fault];
}
