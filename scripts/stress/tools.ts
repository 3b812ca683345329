/** The project under stress. Each tool is given a token that no other call has. */
import { manifest } from "../bench/manifests.ts";

export const args = { token: { type: "string", required: true } };

/** A tool that runs a line of shell, with the token as `$1`. */
export function script(name: string, text: string, tool: object = {}, output: object = {}): string {
  const exec = ["sh", "-c", text, "sh", "{token}"];
  return manifest(name, exec, { args, output, tool: { allow_interpreter: true, ...tool } });
}

export const CHANGING_FILE = "tools/changing.clad.toml";

/** The manifest that is rewritten while it is being called. */
export function changing(version: number): string {
  return manifest("changing", ["echo", "{token}", String(version)], { args });
}

const TOOLS = {
  echo: manifest("echo", ["echo", "{token}"], { args }),
  confined: manifest("confined", ["echo", "{token}"], { args, tool: { sandbox: {} } }),
  table: script("table", 'echo token; yes "$1" | head -n 500', {}, { format: "csv" }),
  fail: script("fail", 'echo "$1" >&2; exit 3'),
  crash: script("crash", 'echo "$1" >&2; kill -KILL $$'),
  litter: script("litter", 'mkdir -p a/b; echo > a/b/c; sleep 600 > /dev/null 2>&1 & echo "$1"'),
  late: script("late", "sleep 600 & sleep 600", { timeout_seconds: 1 }),
  hang: script("hang", "sleep 600 & sleep 600"),
};

export function toolFiles(tools: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(tools).map(([name, text]) => [`tools/${name}.clad.toml`, text]),
  );
}

export const FILES: Record<string, string> = {
  ...toolFiles(TOOLS),
  [CHANGING_FILE]: changing(0),
  "policies/tokens.cedar": `permit (principal, action, resource);
forbid (principal, action, resource) when { context.args.token like "denied-*" };`,
};
