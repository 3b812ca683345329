/** From a launch to the exact argv, environment and folder of the process. */
import type { Table } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import type { Launch } from "./launch.ts";
import { limitPrefix } from "./limits.ts";
import { resolveProgram, searchPath } from "./program.ts";
import type { CommandLine } from "./sandbox/confine.ts";

const INHERITED = ["HOME", "LANG", "LC_ALL", "TZ", "TERM"];

export interface GuardOptions {
  readonly scratchDir: string;
  /** More folders that a confined program may write in. They must exist. */
  readonly writable?: readonly string[] | undefined;
  /** Puts a wrapper directly around the resolved program, inside limits and sandbox. */
  readonly wrap?: ((argv: string[]) => { argv: string[]; env: Table<string> }) | undefined;
}

let sandbox: Promise<typeof import("./sandbox/confine.ts")> | undefined;

/** Makes a lasting home folder, on its first use. */
export function makeHome(dir: string): string {
  try {
    platform.files.makeDir(dir, { recursive: true });
    return dir;
  } catch (thrown) {
    const fix = "name a folder that this user may write under [runtime.homes]";
    const message = `cannot make the tool's home folder: ${messageOf(thrown)}; ${fix}`;
    throw new ToolCladError("guard_unavailable", message);
  }
}

function fixedEnvironment(launch: Launch, scratchDir: string): Record<string, string> {
  const env: Record<string, string> = { PATH: searchPath(launch.extraPath), NO_COLOR: "1" };
  for (const name of INHERITED) {
    const value = platform.env(name);
    if (value !== undefined) env[name] = value;
  }
  // The real home folder is out of sight, and many programs fail without one.
  if (launch.confinement) env.HOME = scratchDir;
  if (launch.home !== undefined) env.HOME = makeHome(launch.home);
  return env;
}

/**
 * The command line with limits and sandbox applied. Refuses if either cannot be. Start it in a new
 * session, so that it has no hold on the operator's terminal.
 */
export async function guardedCommandLine(
  launch: Launch,
  options: GuardOptions,
): Promise<CommandLine> {
  if (platform.os === "windows") {
    throw new ToolCladError(
      "guard_unavailable",
      "cannot start programs on Windows, which has no process groups to stop them by; use WSL",
    );
  }
  const program = resolveProgram(launch.argv[0] ?? "", launch);
  const bare = [program, ...launch.argv.slice(1)];
  const wrapped = options.wrap?.(bare);
  const line = {
    argv: [...limitPrefix(launch.limits), ...(wrapped?.argv ?? bare)],
    env: { ...fixedEnvironment(launch, options.scratchDir), ...launch.env, ...wrapped?.env },
    cwd: launch.cwd ?? options.scratchDir,
    release(): void {},
  };
  if (!launch.confinement) return line;
  const { confine } = await (sandbox ??= import("./sandbox/confine.ts"));
  const own = [options.scratchDir, ...options.writable ?? []];
  return confine(line, launch.confinement, { program, extraPath: launch.extraPath, own });
}
