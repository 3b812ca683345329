import { join } from "node:path";
import { REPO, type TempProject } from "./project.ts";

/** Flags for running the source. With a new cache, Deno would ask the registry at each start. */
export const FROM_SOURCE = ["-q", "--cached-only", "--config", join(REPO, "deno.json")];

/** The argv that starts the build under test: `TOOLCLAD_TEST_COMMAND` (JSON), else the source. */
export const TOOLCLAD: string[] = JSON.parse(Deno.env.get("TOOLCLAD_TEST_COMMAND") ?? "null") ??
  [Deno.execPath(), "run", "-A", ...FROM_SOURCE, join(REPO, "cli.ts")];

type Options = { env?: Record<string, string>; stdin?: string; cwd?: string };

/** The whole environment of a toolclad under test. Only Deno gets anything of ours: its cache. */
export function cliEnv(project: TempProject, extra: Record<string, string> = {}) {
  const inherited = TOOLCLAD[0] === Deno.execPath() ? ["HOME", "DENO_DIR"] : [];
  const kept = inherited.filter((name) => Deno.env.has(name)).map((n) => [n, Deno.env.get(n)!]);
  return {
    ...Object.fromEntries(kept),
    // Deno would otherwise look for a newer version of itself, through a test's proxy too.
    DENO_NO_UPDATE_CHECK: "1",
    TOOLCLAD_EVIDENCE_DIR: project.evidence,
    XDG_STATE_HOME: project.path(".state"),
    ...extra,
  } as Record<string, string>;
}

/** Starts toolclad in the project's folder, with all three streams piped. */
export function startCli(project: TempProject, args: string[], options: Options = {}) {
  return new Deno.Command(TOOLCLAD[0], {
    args: [...TOOLCLAD.slice(1), ...args],
    cwd: options.cwd ?? project.dir,
    clearEnv: true,
    env: cliEnv(project, options.env),
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** What a started program printed. `json` is its stdout, parsed. */
export async function outputOf(child: Deno.ChildProcess) {
  const output = await child.output();
  const stdout = new TextDecoder().decode(output.stdout);
  const stderr = new TextDecoder().decode(output.stderr);
  return {
    code: output.code,
    stdout,
    stderr,
    get json() {
      try {
        return JSON.parse(stdout);
      } catch {
        throw new Error(`stdout is not JSON (exit ${output.code}):\n${stdout}\n${stderr}`);
      }
    },
  };
}

/** Runs toolclad to its end. */
export async function cli(project: TempProject, args: string[], options: Options = {}) {
  const child = startCli(project, args, options);
  const input = new Blob([options.stdin ?? ""]).stream().pipeTo(child.stdin).catch(() => {});
  const [output] = await Promise.all([outputOf(child), input]);
  return output;
}
