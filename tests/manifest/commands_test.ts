import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";

const load = (body: string, tool = "") => compileManifest(`[tool]\nname = "t"\n${tool}\n${body}`);

function faults(body: string, tool = "") {
  try {
    load(body, tool);
  } catch (error) {
    return error.problems.map(({ key, line, message }) => `${key}:${line} ${message}`).join("\n");
  }
  assert.fail("it loaded");
}

Deno.test("every rule on a program holds for each stage of a pipe, and names its line", () => {
  const piped = (arg: string, stage: string, tool = "") =>
    faults(
      `[args.v]\n${arg}\n[commands.a]\nexec = ["cat"]\n[[commands.a.pipe]]\nexec = ["cat"]\n[[commands.a.pipe]]\nexec = ${stage}`,
      tool,
    );
  assert.match(
    piped('type = "string"', '["python3", "{v}"]'),
    /^commands.a.pipe.1.exec:11 'python3' is an interpreter/,
  );
  assert.match(piped('type = "string"', '["{v}"]'), /argv\[0\] must be a program's name/);
  assert.match(piped('type = "url"', '["curl", "{v}"]'), /^args.v:4 .*block_internal is not set/);
  assert.match(
    piped('type = "literal_text"', '["awk", "{v}"]', "allow_interpreter = true"),
    /could run it as code/,
  );
  const { operations } = load(
    '[args.v]\ntype = "string"\n[commands.a]\nexec = ["cat"]\npipe = [{ exec = ["curl", "-d", "{v}"] }]',
  );
  assert.equal(operations[0].args.get("v").refuseLeadingAt, true);
});

Deno.test("a command inherits what it leaves out, and cannot lower the tool's risk", () => {
  const { operations: [a, b, c], warnings } = load(
    `
[args.id]
type = "integer"
[command]
exec = ["echo", "{id}"]
env = { A = "1", B = "1" }
[http]
url = "https://example.com/"
headers = { X = "1" }
[output]
format = "json"
select = "a"
max_bytes = 10
[commands.a]
env = { B = "2" }
risk_tier = "low"
[commands.b]
exec = ["true"]
output.format = "text"
[commands.c.http]
url = "https://example.com/{id}"`,
    'risk_tier = "medium"\ntimeout_seconds = 5',
  );
  assert.deepEqual([a.name, a.riskTier, a.tool.timeout_seconds, [...a.args.keys()]], [
    "t.a",
    "medium",
    5,
    ["id"],
  ]);
  assert.deepEqual(a.contract.manifest.command.env, { A: "1", B: "2" });
  assert.deepEqual([b.output.format, b.output.select, b.maxBytes, b.args.size], [
    "text",
    undefined,
    10,
    0,
  ]);
  assert.deepEqual([c.backend.name, c.contract.manifest.http.headers, c.output.format], ["http", {
    X: "1",
  }, "json"]);
  assert.deepEqual(warnings.map(({ key }) => key), ["commands.a.risk_tier"]);
});

Deno.test("a command that cannot run says why", () => {
  assert.match(faults('[commands.a]\ndescription = "x"'), /has nothing to run/);
  assert.match(
    faults('[commands.a]\nexec = ["true"]\nhttp.url = "https://example.com/"'),
    /has both/,
  );
  assert.match(
    faults('[commands.a]\nexec = ["true"]\n[browser]'),
    /no other backend/,
  );
  assert.match(faults('[commands.a]\nexec = ["echo", "{nope}"]'), /^commands.a.exec:5 unresolved/);
  assert.match(
    faults('[commands.a]\nexec = ["true"]', 'binary = "git"'),
    /does not match tool.binary/,
  );
  assert.match(
    faults('[commands.a]\nexec = ["true"]\n[commands.a.pipe]\nexec = ["cat"]'),
    /must be an array/,
  );
});

Deno.test("a riskier command does not inherit that it only reads", () => {
  const commands = ["", "destructive = true", 'risk_tier = "high"'].map((key, i) =>
    `[commands.c${i}]\nexec = ["true"]\n${key}`
  );
  const { operations } = load(commands.join("\n"), "read_only = true");
  assert.deepEqual(operations.map(({ tool }) => tool.read_only), [true, undefined, undefined]);
});

Deno.test("a command adds to its tool's floors and signs of failure", () => {
  const { operations: [{ contract, output }] } = load(`
[tool.programs.git]
min_version = "2.31"
[[output.fail_when]]
stdout = "(?m)^FAILED$"
message = "inherited"
[commands.a]
exec = ["/opt/bin/git"]
programs.awk = {}
output.fail_when = [{ stderr = "x", message = "own" }]`);
  assert.deepEqual(Object.keys(contract.floors), ["/opt/bin/git", "awk"]);
  assert.deepEqual(output.conditions.map(({ message }) => message), ["own", "inherited"]);
  assert.equal(output.conditions[1].holds("FAILED\r\n"), true);
});

Deno.test("a key that its format or backend ignores is a warning", () => {
  const keys = (body: string, tool = "") => load(body, tool).warnings.map(({ key }) => key);
  const http = '[http]\nurl = "https://example.com/"\n';
  assert.deepEqual(keys(`${http}[output]\nformat = "json"\npattern = "x"\ncsv.header = false`), [
    "output.csv",
    "output.pattern",
  ]);
  assert.deepEqual(keys(`${http}[output]`, "limits.nofile = 9"), ["tool.limits"]);
  assert.deepEqual(keys(`${http}[command]\nexec = ["true"]`, 'dispatch = "callback"'), ["command"]);
});
