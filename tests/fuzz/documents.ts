/** Valid files of every kind, which between them use most keys, and what is done with each. */
import { compileManifest } from "../../src/manifest/compile.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { CONFIG_KEYS } from "../../src/project/config/keys.ts";
import { MANIFEST_KEYS } from "../../src/manifest/keys.ts";
import { parseScope, SCOPE_KEYS } from "../../src/core/net/scope.ts";
import { checkScope, generateMcpSchema, validateArgWithCustomTypes } from "../../mod.ts";
import { discoverProject } from "../../src/project/discover.ts";
import { callTool } from "../../src/pipeline/call.ts";
import { newContext, workplaceOf } from "../../src/pipeline/context.ts";
import { snapshotOf } from "../../src/project/snapshot.ts";
import { libraryProject } from "../support/project.ts";
import { resultOrRefusal } from "./support.ts";

const ARGS = `
[args]
a = { type = "string", pattern = "[a-z]+", default = "x", position = 1 }
n = { type = "integer", min = 1, max = 9, clamp = true, default = 2 }
mode = { type = "enum", allowed = ["x", "y"], default = "x" }
list = { type = "port", list = true, max_items = 3, join = ",", default = [80] }`;

const MANIFESTS = {
  exec: `tool = { name = "t", binary = "echo", cedar = { resource = "A::B", action = "c" } }
${ARGS}
host = { type = "scope_target", scope_check = true, block_internal = true, default = "example.com" }
file = { type = "path", root = "r", default = "f" }
input = { type = "literal_text", multiline = true, sensitive = true }
[command]
exec = ["echo", "--n={n}", "{_mode_flags}", "{_more}", "{rate}", "{list}", "{host}", "{file}", "{_host_ip}"]
defaults = { rate = 5 }
mappings.mode = { x = "-x 1", y = "" }
conditionals.more = { when = "a != '' and n == 2", template = "-a {a}" }
cwd = "r"
stdin = "{input}"
env = { K = "{_secret:k}" }
[output]
format = "csv"
select = "rows[0]"
csv = { delimiter = ";", header = ["a"] }
schema = { type = "object", required = ["a"], properties = { a = { type = "string", pattern = "a" } } }`,
  template: `[tool]
name = "t"
binary = "echo"
evidence = { output_dir = "{evidence_dir}/{scan_id}-t" }
limits = { nofile = 64 }
sandbox = { read = ["r"], network = false }
${ARGS}
[command]
template = "echo 'b c' {a} {n} {mode} {list} {_output_file}"
[output]
format = "xml"`,
  executor: `tool.name = "t"\n${ARGS}\n[command]\nexecutor = "run.sh"\n[output]`,
  callback: `tool = { name = "t", dispatch = "callback" }\n${ARGS}`,
  json: `tool.name = "t"\n${ARGS}
[http]
method = "POST"
url = "https://example.com/{a}?m={mode}"
headers = { X = "Bearer {_secret:k}" }
query = { n = "{n}" }
json = { list = "{list}", deep = [{ a = "is {a}" }] }
[output]
format = "json"`,
  body: `tool.name = "t"\n${ARGS}
[http]
method = "PUT"
url = "https://example.com/"
body_template = '{"a": "{a}", "n": {n}, "m": "{mode}{list}"}'
[output]`,
  mcp: `tool.name = "t"\n${ARGS}
[mcp]
server = "s"
tool = "t"
field_map = { a = "b" }
[output]`,
  session: `tool = { name = "t", binary = "cat", mode = "session" }
[session]
startup_command = "cat {_root:r}/f"
ready_pattern = "> $"
sentinel_command = "say {_sentinel}"
commands.go = { description = "d", pattern = "go (?P<target>[a-z.]+)", extract_target = true }
commands.count = { description = "d", pattern = "count (?P<n>[0-9]+)", args.n.type = "integer" }
[output]`,
  browser: `tool = { name = "t", mode = "browser" }
[browser]
scope = { allowed_domains = ["example.com"], blocked_domains = ["*.example.com"] }
state.fields = ["url"]
commands.navigate.description = "d"
commands.navigate.args.url = { type = "url", scope_check = true, block_internal = true }
commands.snapshot.description = "d"
[output]`,
};

const SCOPE = `[scope]
allowed_domains = ["example.com", "*.example.org"]
allowed_cidrs = ["192.0.2.0/24"]
blocked_cidrs = ["2001:db8::/32"]
allow_internal = ["192.0.2.0/24"]`;

const CONFIG = `version = 1
types.t = { base = "string", pattern = "[a-z]+" }
roots.r = "r"
runtime.path = ["/opt/bin"]
mcp.servers.s = { exec = ["cat"], env = { K = "{_secret:k}" } }
mcp.servers.u = { url = "https://example.com/mcp", headers = { X = "{_secret:k}" } }
serve.calls_per_minute.t = 5`;

const GIVEN = { go: { command: "go example.com" }, count: { command: "count 1" } };

/** Each `use` loads a text and puts it to work, and gives something truthy if all of that passed. */
export function openDocuments() {
  const files = { "toolclad.toml": CONFIG, "scope/scope.toml": SCOPE, "r/f": "" };
  const project = libraryProject(files, { TOOLCLAD_SECRET_K: "a-secret-value" });
  project.write("run.sh", "#!/bin/sh\n", 0o755);
  const snapshot = snapshotOf(discoverProject(project.dir), { resolver: () => ["192.0.2.7"] });

  async function useManifest(text: string) {
    const contract = compileManifest(text, {});
    JSON.stringify(generateMcpSchema(contract.manifest));
    const runs = [];
    for (const operation of contract.operations) {
      const name = operation.name.split(".").at(-1);
      const args = name === "navigate" ? { url: "https://example.com/" } : GIVEN[name] ?? {};
      const dryRun = () =>
        callTool(operation, args, newContext(workplaceOf(snapshot), { dryRun: true }));
      runs.push(JSON.stringify(await resultOrRefusal(dryRun)));
    }
    return runs.every(Boolean);
  }

  function useScope(text: string) {
    const scope = parseScope({ text });
    for (const target of ["example.com", "192.0.2.7"]) checkScope(target, scope);
    return scope;
  }

  const useConfig = (text: string) =>
    validateArgWithCustomTypes({ type: "t" }, "x", parseConfig({ text }).types);

  const documents = [
    ...Object.entries(MANIFESTS)
      .map(([name, text]) => ({ name, text, keys: MANIFEST_KEYS, use: useManifest })),
    { name: "scope", text: SCOPE, keys: SCOPE_KEYS, use: useScope },
    { name: "config", text: CONFIG, keys: CONFIG_KEYS, use: useConfig },
  ];
  return { documents, [Symbol.dispose]: project[Symbol.dispose] };
}
