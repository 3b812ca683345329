import { runProcess } from "../../src/process/run.ts";
import { FROM_SOURCE, outputOf } from "../support/cli.ts";
import { REPO, type TempProject } from "../support/project.ts";
import { startAs, type User } from "../support/users.ts";

export const DENO_RUN = [Deno.execPath(), "run", "-A", ...FROM_SOURCE];

export const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

export function launchOf(project: TempProject, argv: string[], more = {}) {
  return { argv, projectRoot: project.dir, extraPath: [], env: {}, ...more };
}

export const sh = (script: string) => ["sh", "-c", script];

export function confined(more = {}) {
  return { confinement: { network: false, read: [], write: [], system: [], hide: [], ...more } };
}

export function optionsOf(project: TempProject, more = {}) {
  const scratchDir = project.path(".evidence/call-work");
  Deno.mkdirSync(scratchDir, { recursive: true });
  return { scratchDir, timeoutMs: 60_000, maxBytes: 1 << 20, ...more };
}

/** Runs a program from this process. */
export async function run(project: TempProject, argv: string[], launch = {}, options = {}) {
  const result = await runProcess(launchOf(project, argv, launch), optionsOf(project, options));
  return { ...result, out: text(result.stdout), err: text(result.stderr) };
}

/** Starts another Deno, as `user`, that runs a program. */
export function startDriver(user: User, project: TempProject, argv, launch = {}, options = {}) {
  const call = JSON.stringify([launchOf(project, argv, launch), optionsOf(project, options)]);
  const driver = [...DENO_RUN, `${REPO}/tests/process/driver.ts`];
  return startAs(user, project, [...driver, project.write(".call.json", call)]);
}

export async function runAs(user: User, project: TempProject, argv, launch = {}, options = {}) {
  return (await outputOf(startDriver(user, project, argv, launch, options))).json;
}
