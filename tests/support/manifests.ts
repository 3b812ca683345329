import assert from "node:assert/strict";
import { loadManifestFromString, ToolCladError } from "../../mod.ts";

type Parts = { tool?: string; args?: string; command?: string; output?: string };

/** The text of a command tool that runs `exec`; each part adds lines to its section. */
export function commandToml(exec: string[], { tool, args, command, output }: Parts = {}) {
  return `[tool]
name = "probe"
binary = ${JSON.stringify(exec[0])}
${tool ?? ""}
${args ?? ""}
[command]
exec = ${JSON.stringify(exec)}
${command ?? ""}
[output]
${output ?? ""}
`;
}

/** The text of an HTTP tool; `http` adds lines to its section. */
export function httpToml(
  url: string,
  { tool, args, http, output }: Parts & { http?: string } = {},
) {
  return `[tool]
name = "probe"
${tool ?? ""}
${args ?? ""}
[http]
url = ${JSON.stringify(url)}
${http ?? ""}
[output]
${output ?? ""}
`;
}

/** `[args.NAME]` tables, from the inline keys of each. */
export function argsToml(args: Record<string, string>) {
  return `[args]\n${
    Object.entries(args).map(([name, keys]) => `${name} = { ${keys} }`).join("\n")
  }`;
}

export function commandTool(exec: string[], parts: Parts = {}, baseDir?: string) {
  return loadManifestFromString(commandToml(exec, parts), { baseDir });
}

export function httpTool(url: string, parts: Parts & { http?: string } = {}) {
  return loadManifestFromString(httpToml(url, parts));
}

/** A tool that runs a fixed shell script, to play a program with some behaviour. */
export function scriptTool(script: string, parts: Parts = {}, ...rest: string[]) {
  const tool = `allow_interpreter = true\n${parts.tool ?? ""}`;
  const literal = script.replaceAll("{", "{{").replaceAll("}", "}}");
  return commandTool(["sh", "-c", literal, "sh", ...rest], { ...parts, tool });
}

function matching(code: string, pattern: RegExp) {
  return (error: unknown) => {
    assert.ok(error instanceof ToolCladError, `not a refusal: ${error}`);
    assert.match(error.message, pattern);
    assert.equal(error.code, code, error.message);
    return true;
  };
}

export function refuses(work: () => unknown, code: string, pattern: RegExp) {
  assert.throws(work, matching(code, pattern));
}

export function rejects(work: Promise<unknown>, code: string, pattern: RegExp) {
  return assert.rejects(work, matching(code, pattern));
}

export function refusesToLoad(text: string, pattern: RegExp) {
  refuses(() => loadManifestFromString(text), "invalid_manifest", pattern);
}

/** A resolver that knows only these names. */
export function resolverOf(answers: Record<string, string[]>) {
  return (host: string) => answers[host] ?? Promise.reject(new Error("no such name"));
}
