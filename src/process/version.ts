/** Asks the programs that a tool needs for their versions, once for each program file. */
import { untilAborted } from "../core/async.ts";
import { ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import {
  judgeAnswer,
  programVariable,
  VERSION_BYTES,
  VERSION_DEADLINE_MS,
  versionArgs,
} from "./floor.ts";
import type { Launch, VersionFloor } from "./launch.ts";
import { findSystemProgram, resolveProgram } from "./program.ts";
import { type ProcessResult, runProcess } from "./run.ts";
import { makeScratch } from "./scratch.ts";

/** Older ones lack `--echo`. */
const SCRIPT_FLOOR: VersionFloor = { min_version: "2.35", version_args: ["--version"] };

/** What is known of a launch before there are any arguments. */
type Needs = Omit<Launch, "argv" | "env">;

/** The latest answer to each question, with the state of the file that gave it. */
const answers = new Map<string, { state: string; result: Promise<ProcessResult> }>();

/** Runs the program under the tool's guards, but with no secret, network or writable root. */
async function ask(argv: string[], needs: Needs): Promise<ProcessResult> {
  const { projectRoot, extraPath, limits, confinement: granted } = needs;
  const confinement = granted &&
    { ...granted, network: false, read: [...granted.read, ...granted.write], write: [] };
  const scratch = makeScratch(platform.tempDir(), `toolclad-${platform.randomHex(8)}`);
  try {
    return await runProcess(
      { argv, env: { LC_ALL: "C" }, projectRoot, extraPath, limits, confinement },
      { scratchDir: scratch.dir, timeoutMs: VERSION_DEADLINE_MS, maxBytes: VERSION_BYTES },
    );
  } finally {
    await scratch.remove();
  }
}

function answerOf(argv: string[], needs: Needs): Promise<ProcessResult> {
  const info = platform.files.stat(argv[0]!);
  const state = `${info?.inode} ${info?.size} ${info?.modifiedMs}`;
  const question = argv.join("\0");
  const known = answers.get(question);
  if (known?.state === state) return known.result;
  const result = ask(argv, needs);
  answers.set(question, { state, result });
  // A failure may be the moment's or the sandbox's, so the next call asks again.
  const forget = (): void => void answers.delete(question);
  result.then(({ exitCode }) => exitCode === 0 || forget(), forget);
  return result;
}

async function requireVersion(
  name: string,
  floor: VersionFloor,
  needs: Needs,
  found: { file: string; fix: string },
): Promise<void> {
  const argv = [found.file, ...versionArgs(floor)];
  const check = needs.confinement &&
    "check version_args, and that [runtime] sandbox_read shows all that the program loads";
  judgeAnswer(name, floor, { argv, ...await answerOf(argv, needs) }, found, check);
}

/** Finds each program of `[tool.programs]` and refuses one that is too old. Gives their files. */
export async function checkPrograms(needs: Needs): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const [name, floor] of Object.entries(needs.floors ?? {})) {
    const file = resolveProgram(name, needs);
    files.set(name, file);
    if (floor.min_version === undefined) continue;
    const fix = `install a newer one, or name its file with ${name} = "/path" under ` +
      "[runtime.programs] in toolclad.toml";
    await requireVersion(name, floor, needs, { file, fix });
  }
  return files;
}

/** Like {@link checkPrograms}. In the launch that it gives, a script can run the checked files. */
export async function withCheckedPrograms(launch: Launch, signal?: AbortSignal): Promise<Launch> {
  let files: Map<string, string>;
  try {
    files = await untilAborted(checkPrograms(launch), signal);
  } catch (thrown) {
    if (!signal?.aborted) throw thrown;
    throw new ToolCladError("cancelled", "the call was cancelled before the tool started");
  }
  const helpers = [...files].filter(([name]) => name !== launch.argv[0]);
  const variables = helpers.map(([name, file]) => [programVariable(name), file]);
  const { confinement } = launch;
  // The system's own programs are in every sandbox already.
  const unseen = helpers.filter(([name, file]) => file !== findSystemProgram(name));
  return {
    ...launch,
    env: { ...launch.env, ...Object.fromEntries(variables) },
    confinement: confinement &&
      { ...confinement, system: [...confinement.system, ...unseen.map(([, file]) => file)] },
  };
}

/** The system's `script`, which supplies terminals. Refuses if it is missing or too old. */
export async function terminalProgram(): Promise<string> {
  const file = platform.os === "linux" ? findSystemProgram("script") : undefined;
  if (!file) {
    const message = "a session needs Linux and util-linux's 'script' (Debian: bsdutils)";
    throw new ToolCladError("guard_unavailable", message);
  }
  const found = { file, fix: "sessions need a newer util-linux" };
  await requireVersion("script", SCRIPT_FLOOR, { projectRoot: "/", extraPath: [] }, found);
  return file;
}
