/** Projects for the lab, and running the build under test in them. */
import { TOOLCLAD } from "../support/cli.ts";
import { type TempProject, tempProject, type Tree } from "../support/project.ts";
import { type Lab, runNear, type Setting } from "./lab.ts";

export const HELD = `[runtime]\nsandbox = "required"\nnetwork = "targets"\n`;

export const SCOPE = `[scope]
allowed_domains = ["*.example"]
allowed_cidrs = ["10.9.0.0/24", "fd09::/64", "127.0.0.0/8"]
allow_internal = ["10.9.0.0/24", "fd09::/64", "127.0.0.0/8"]
`;

export const TARGET_KEYS = "required = true, scope_check = true, block_internal = true";

export function labProject(files: Tree) {
  return tempProject({ "toolclad.toml": HELD, "scope/scope.toml": SCOPE, ...files });
}

/** A tool that runs a fixed script with its `target` as $1. `tool` adds lines to `[tool]`. */
export function scriptManifest(name: string, script: string, tool = "", type = "scope_target") {
  const exec = ["sh", "-c", script.replaceAll("{", "{{").replaceAll("}", "}}"), "sh", "{target}"];
  return `[tool]
name = "${name}"
binary = "sh"
allow_interpreter = true
timeout_seconds = 60
${tool}
[args]
target = { type = "${type}", ${TARGET_KEYS} }
[command]
exec = ${JSON.stringify(exec)}
[output]
format = "text"
`;
}

export function toolclad(lab: Lab, project: TempProject, setting: Setting, ...args: string[]) {
  return runNear(lab, project, [...TOOLCLAD, ...args], setting);
}

/** Runs a tool by its name, and gives the envelope or the refusal. */
export async function call(
  lab: Lab,
  project: TempProject,
  setting: Setting,
  name: string,
  args = {},
) {
  const flags = Object.entries(args).flatMap(([key, value]) => ["--arg", `${key}=${value}`]);
  const { json } = await toolclad(
    lab,
    project,
    setting,
    "run",
    name,
    "--json",
    ...flags,
  );
  if (json.error?.code?.startsWith("invalid_")) throw new Error(json.error.message);
  return json;
}
