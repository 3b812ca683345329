import { compileManifest } from "../../src/manifest/compile.ts";
import { loadPolicies } from "../../src/policy/cedar/policies.ts";
import { tempProject, type Tree } from "../support/project.ts";

export const PERMIT_ALL = "permit (principal, action, resource);";

/** A callback tool's manifest. `args` maps names to the insides of inline tables. */
export function manifest(name: string, args: Record<string, string> = {}, tool = "") {
  const lines = Object.entries(args).map(([arg, keys]) => `${arg} = { ${keys} }`);
  return `[tool]\nname = ${JSON.stringify(name)}\nversion = "1.2.0"\ndescription = "A test"\n` +
    `dispatch = "callback"\n${tool}\n[args]\n${lines.join("\n")}\n`;
}

export function operation(...parts: Parameters<typeof manifest>) {
  return compileManifest(manifest(...parts)).operations[0];
}

export async function policiesOf(files: string | Tree) {
  using folder = tempProject(typeof files === "string" ? { "p.cedar": files } : files);
  return (await loadPolicies({ dir: folder.dir, walked: true }))!;
}

export const BROWSER = `
[tool]
name = "web"
version = "1.0.0"
description = "A browser"
mode = "browser"
[browser]
engine = "cdp"
[browser.scope]
allowed_domains = ["example.com"]
[browser.state]
fields = ["domain", "is_authenticated", "tab_count"]
[browser.commands.snapshot]
description = "Reads the page"
risk_tier = "low"
[browser.commands.go_back]
description = "Goes back"
risk_tier = "high"
[output]
format = "json"
`;
