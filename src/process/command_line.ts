/** From a launch to the exact argv, environment and folder of the process. */
import type { Launch } from "../core/call.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Table } from "../core/manifest/types.ts";
import { platform } from "../platform/mod.ts";
import { limitPrefix } from "./limits.ts";
import { resolveProgram, searchPath } from "./program.ts";

const INHERITED = ["HOME", "LANG", "LC_ALL", "TZ", "TERM"];

export interface CommandLine {
  /** argv[0] is absolute. */
  readonly argv: string[];
  readonly env: Record<string, string>;
  readonly cwd: string;
}

export interface GuardOptions {
  readonly scratchDir: string;
  /** More folders that a confined program may write in. They must exist. */
  readonly writable?: readonly string[] | undefined;
  /** Puts a wrapper directly around the resolved program, inside limits and sandbox. */
  readonly wrap?: ((argv: string[]) => { argv: string[]; env: Table<string> }) | undefined;
}

function fixedEnvironment(extraPath: readonly string[]): Record<string, string> {
  const env: Record<string, string> = { PATH: searchPath(extraPath), NO_COLOR: "1" };
  for (const name of INHERITED) {
    const value = platform.env(name);
    if (value !== undefined) env[name] = value;
  }
  return env;
}

/** The command line with limits and sandbox applied. Refuses if either cannot be. */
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
  const own = [program, ...launch.argv.slice(1)];
  const wrapped = options.wrap?.(own);
  const line = {
    argv: [...limitPrefix(launch.limits), ...(wrapped?.argv ?? own)],
    env: { ...fixedEnvironment(launch.extraPath), ...launch.env, ...wrapped?.env },
    cwd: launch.cwd ?? options.scratchDir,
  };
  if (!launch.confinement) return line;
  throw await Promise.resolve(new ToolCladError("guard_unavailable", "no sandbox is available"));
}
