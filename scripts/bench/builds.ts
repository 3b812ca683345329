/** The builds under measurement, each with the means to run other programs the same way. */
import { dirname, join } from "node:path";
import { bundle, bundleEntries } from "../build/bundle.ts";
import { findOldDeno, OLD_FLAGS } from "../build/old_deno.ts";
import { inRepo } from "../build/repo.ts";
import { which } from "../build/which.ts";
import { type Project, run, type Workspace } from "./workspace.ts";

/** A build that can be started. */
export interface Startable {
  readonly runtime: "deno" | "node" | "binary";
  readonly workspace: Workspace;
  /** The argv that starts toolclad. */
  readonly cli: string[];
  /** The argv of a program that does nothing. */
  readonly empty: string[];
}

export interface Build extends Startable {
  /** The argv of one of ./probes, bundled as toolclad is. */
  program(name: string): Promise<string[]>;
  /** Runs a probe, and gives what it reports. */
  probe<Report>(name: string, project: Project, ...args: string[]): Promise<Report>;
}

const NO_PROJECT = ["--quiet", "--allow-all", "--no-check", "--no-config", "--no-lock"];

export async function bundled(runtime: "deno" | "node", workspace: Workspace): Promise<Build> {
  const start = runtime === "deno"
    ? [Deno.execPath(), "run", ...NO_PROJECT]
    : [which("node") ?? ""];
  if (!start[0]) throw new Error("node is not on the PATH");
  const { cli, library } = await bundle(runtime, join(workspace.dir, runtime));
  const beside = (name: string): string =>
    join(dirname(cli), `${name}.${runtime === "deno" ? "js" : "cjs"}`);
  Deno.writeTextFileSync(beside("empty"), "");
  const program = (name: string): Promise<string[]> =>
    workspace.once(beside(name), async () => {
      const entries = { [`probe_${name}`]: `scripts/bench/probes/${name}.ts` };
      await bundleEntries(runtime, dirname(cli), entries);
      return [...start, beside(`probe_${name}`), library];
    });
  return {
    runtime,
    workspace,
    cli: [...start, cli],
    empty: [...start, beside("empty")],
    program,
    probe: async (name, project, ...args) =>
      JSON.parse(await run(project, [...await program(name), ...args])),
  };
}

async function quietly(argv: string[], options: Deno.CommandOptions = {}): Promise<boolean> {
  return (await new Deno.Command(argv[0]!, { args: argv.slice(1), ...options }).output()).success;
}

/** The binary and an empty one: from the pinned Deno if it can get its runtime, else the old one. */
export async function compiled(workspace: Workspace): Promise<Startable> {
  const cwd = join(workspace.dir, "binary");
  Deno.mkdirSync(cwd);
  Deno.writeTextFileSync(join(cwd, "empty.js"), "");
  const compileEmpty = (deno: string, flags: string[], env = {}): Promise<boolean> =>
    quietly([deno, "compile", ...NO_PROJECT, ...flags, "--output", "empty", "empty.js"], {
      cwd,
      env,
    });
  const offline = !await compileEmpty(Deno.execPath(), []);
  const old = offline && findOldDeno();
  if (offline && !(old && await compileEmpty(old, OLD_FLAGS, { DENORT_BIN: old }))) {
    throw new Error("no binary can be built here; try deno task compile --offline first");
  }
  const task = [
    Deno.execPath(),
    "task",
    "compile",
    "--out",
    cwd,
    ...(offline ? ["--offline"] : []),
  ];
  if (!await quietly(task, { cwd: inRepo() })) throw new Error("deno task compile failed");
  return {
    runtime: "binary",
    workspace,
    cli: [join(cwd, "toolclad")],
    empty: [join(cwd, "empty")],
  };
}
