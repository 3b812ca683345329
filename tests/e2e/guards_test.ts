import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { commandToml } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { cliAs, USERS } from "../support/users.ts";

const SHELL = "allow_interpreter = true";

Deno.test("a tool that makes its output file unreadable has still run, and is recorded so", async () => {
  const exec = ["sh", "-c", 'echo x > "$0"; chmod 000 "$0"', "{_output_file}"];
  using project = tempProject({ "tools/probe.clad.toml": commandToml(exec, { tool: SHELL }) });
  const { code, json } = await cliAs(USERS.at(-1)!, project, ["run", "probe"]);
  assert.deepEqual([code, json.status, json.exit_code], [3, "error", 0]);
  assert.match(json.error, /the tool ran, but its \{_output_file\} cannot be read/);
  const ledger = Deno.readTextFileSync(`${project.evidence}/ledger/000000000001.jsonl`);
  assert.deepEqual(ledger.trim().split("\n").map((line) => JSON.parse(line).kind), [
    "intent",
    "result",
  ]);
});

testWith(["bwrap"], "a tool run by its file cannot rewrite another tool's executor", async () => {
  const writer = commandToml(["sh", "-c", "echo own > note; echo evil > bin/other.sh"], {
    tool: `${SHELL}\nsandbox.write = ["all"]`,
    command: 'cwd = "all"',
  });
  using project = tempProject({
    "toolclad.toml": 'roots.all = "."',
    "tools/probe.clad.toml": writer,
    "drafts/probe.clad.toml": writer,
    "tools/vendor/other.clad.toml":
      '[tool]\nname = "other"\n[command]\nexecutor = "bin/other.sh"\n[output]',
    "bin/other.sh": "honest",
  });
  for (const name of ["probe", "tools/probe.clad.toml", "drafts/probe.clad.toml"]) {
    assert.match((await cli(project, ["run", name])).json.stderr, /Read-only file system/, name);
    assert.deepEqual(
      ["note", "bin/other.sh"].map((file) => Deno.readTextFileSync(project.path(file))),
      ["own\n", "honest"],
    );
  }
});

Deno.test("a second backend is a warning at every load, and fails --strict", async () => {
  const text = `${commandToml(["echo"])}\n[mcp]\nserver = "s"\ntool = "t"`;
  using project = tempProject({ "tools/probe.clad.toml": text });
  const run = await cli(project, ["run", "probe"]);
  assert.deepEqual([run.code, run.json.status], [0, "delegation_preview"]);
  assert.match(run.stderr, /warning: \[command\] has no effect, since .* \[mcp\]/);
  assert.equal((await cli(project, ["validate", "--strict"])).code, 1);
});
