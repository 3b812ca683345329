/** A planned command as a job for a host. */
import { decodeText } from "../../core/decode_text.ts";
import { utf8 } from "../../core/encoding.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { requireFloors } from "../../hosts/floors.ts";
import type { Job } from "../../hosts/job.ts";
import { type RemoteResult, runJob } from "../../hosts/run.ts";
import { scratchOf } from "../../hosts/scratch.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { basename } from "../../platform/path.ts";
import { REPORT_BYTES } from "../../process/pipe.ts";
import { resolveProgram } from "../../process/program.ts";
import type { Plan, Remote, RunContext } from "../runner.ts";
import { plannedStages } from "./pipe.ts";
import type { CommandRequest } from "./plan.ts";

/** The shell there reads it a byte at a time. */
const MOST_SCRIPT_BYTES = 256 * 1024;

/** A script of the project's, and the words of its first line that name its interpreter. */
function readScript(
  name: string,
  { launch }: CommandRequest,
): { text: string; interpreter: string[] } {
  const file = resolveProgram(name, launch);
  const fits = platform.files.stat(file)!.size <= MOST_SCRIPT_BYTES;
  const bytes = fits ? platform.files.read(file) : new Uint8Array();
  const text = bytes.includes(0) ? "" : decodeText(bytes, file, "not_executable");
  const [, program, argument] = /^#![ \t]*(\/\S+)(?:[ \t]+(\S[^\n]*))?/.exec(text) ?? [];
  if (program) return { text, interpreter: argument ? [program, argument.trim()] : [program] };
  throw new ToolCladError(
    "not_executable",
    `${quoted(name)} cannot be sent to a host: only a script with a #! line can, of up to ` +
      `${MOST_SCRIPT_BYTES} bytes; install the program there, and name it without a folder`,
  );
}

function jobOf(plan: Plan<CommandRequest>, { sudo, places, writesOutput }: Remote): Job {
  const { request, scanId: id, timeoutMs, maxBytes, secrets } = plan;
  const { launch, stdin, outputFile } = request;
  const files = new Map<string, string>();
  const stages = plannedStages(request).map(({ argv, successCodes }, index) => {
    const name = argv[0]!;
    if (!name.includes("/") || name.startsWith("/")) return { argv, successCodes };
    // Its interpreter is started by name, since the scratch folder may not allow programs.
    const { text, interpreter } = refusing(() => readScript(name, request));
    const path = `${scratchOf(id)}/${index}-${basename(name)}`;
    files.set(path, text);
    return { argv: [...interpreter, path, ...argv.slice(1)], successCodes };
  });
  return {
    ...{ stages, launch, sudo, id, timeoutMs, files, places, secrets, writesOutput, outputFile },
    maxBytes: launch.pipe ? maxBytes + REPORT_BYTES : maxBytes,
    stdin: stdin === undefined ? undefined : utf8(stdin),
  };
}

/** Throws only if the tool was not sent. */
export async function runOnHost(
  plan: Plan<CommandRequest>,
  remote: Remote,
  { signal, connections, watch }: RunContext,
): Promise<RemoteResult> {
  const job = { ...jobOf(plan, remote), watch };
  try {
    return await connections!.use(remote.host.destination, signal, async (connection) => {
      await requireFloors(connection, job.launch, signal);
      return await runJob(connection, job, signal);
    });
  } catch (thrown) {
    if (!signal?.aborted || thrown !== signal.reason) throw thrown;
    throw new ToolCladError("cancelled", "the call was cancelled before the tool started");
  }
}
