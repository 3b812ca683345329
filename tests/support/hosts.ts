/** Projects whose hosts are all one private sshd. */
import assert from "node:assert/strict";
import { argsToml, commandToml } from "./manifests.ts";
import { libraryProject, type Tree } from "./project.ts";
import type { Sshd } from "./sshd.ts";

type Parts = { tool?: string; args?: Record<string, string>; command?: string; output?: string };

/** The text of a command tool. It is `read_only` unless `tool` says otherwise. */
export function tool(exec: string[], { tool = "", args, ...rest }: Parts = {}) {
  const hint = tool.includes("read_only") ? "" : "read_only = true\n";
  return commandToml(exec, { ...rest, tool: hint + tool, args: args && argsToml(args) });
}

/** A tool that runs a fixed script, which gets `rest` as its arguments. */
export function script(text: string, parts: Parts = {}, ...rest: string[]) {
  const literal = text.replaceAll("{", "{{").replaceAll("}", "}}");
  const settings = `allow_interpreter = true\n${parts.tool ?? ""}`;
  return tool(["sh", "-c", literal, "sh", ...rest], { ...parts, tool: settings });
}

/** In `config`, `$DIR` stands for the project's folder. Any account may read the project. */
export function hostsProject(
  sshd: Sshd,
  config: string,
  tools: Record<string, string>,
  files: Tree = {},
) {
  const manifests = Object.entries(tools).map(([name, text]) => [
    `tools/${name}.clad.toml`,
    text.replace('name = "probe"', `name = "${name}"`),
  ]);
  const project = libraryProject({ ...Object.fromEntries(manifests), ...files });
  Deno.chmodSync(project.dir, 0o755);
  const configure = (text: string) =>
    project.write("toolclad.toml", sshd.toml + text.replaceAll("$DIR", project.dir));
  configure(config);
  return { ...project, configure };
}

/** What the only host of a successful call printed. */
export function printed(envelope) {
  assert.equal(envelope?.status, "success", JSON.stringify(envelope, null, 2));
  return (Object.values(envelope.results.hosts)[0] as { results }).results.raw_output as string;
}

/** Each host's status, in order. */
export function statuses(envelope) {
  return Object.entries<{ status: string }>(envelope.results.hosts)
    .map(([name, { status }]) => `${name} ${status}`);
}

export function exists(path: string) {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

/** The command line of every process on this machine, which is also every host. */
export function commandLines() {
  return [...Deno.readDirSync("/proc")].flatMap(({ name }) => {
    try {
      return /^\d+$/.test(name) ? [Deno.readTextFileSync(`/proc/${name}/cmdline`)] : [];
    } catch {
      return [];
    }
  });
}
