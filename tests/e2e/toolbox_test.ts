import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { tempProject } from "../support/project.ts";

const SHOW = `[tool]
name = "show"
binary = "cat"
description = "Show files"
read_only = true
cedar = { resource = "Tool::Show", action = "read" }
[args.files]
type = "path"
root = "workspace"
list = true
max_items = 3
required = true
allow_whitespace = true
description = "The files"
[command]
exec = ["cat", "{files}"]
[output]
`;
const ABSENT =
  '[tool]\nname = "absent"\nbinary = "no-such-program"\n[command]\nexec = ["no-such-program"]\n[output]';
const FILES = {
  "tools/show.clad.toml": SHOW,
  "tools/sub/absent.clad.toml": ABSENT,
  "a b": "1",
  "c": "2",
};

Deno.test("tools are listed, and run by name with a list and a root", async () => {
  using project = tempProject({ ...FILES, "tools/broken.clad.toml": "[tool" });
  const listed = await cli(project, ["list"]);
  assert.match(
    listed.stdout,
    /^TOOL +MODE +BINARY +INSTALLED +RISK +CEDAR RESOURCE\nabsent +oneshot +no-such-program +no +low +-\nshow +oneshot +cat +yes +low +Tool::Show\n$/,
  );
  assert.match(listed.stderr, /broken.clad.toml: invalid TOML/);
  const args = ["--arg", "files=a b", "--arg", "files=c"];
  assert.equal(
    (await cli(project, ["run", "show", ...args, "--root", "workspace=."])).json.results.raw_output,
    "12",
  );
  assert.equal(
    (await cli(project, ["run", "show", ...args, "--json"])).json.error.code,
    "unbound_root",
  );
  assert.match((await cli(project, ["test", "shwo"])).stderr, /did you mean 'show'/);
});

Deno.test("validate takes folders and files, and --portable lists our own keys", async () => {
  using project = tempProject({ ...FILES, "other.clad.toml": "[tool" });
  const mixed = await cli(project, ["validate", "tools", "other.clad.toml"]);
  assert.equal(mixed.code, 1);
  assert.equal(
    mixed.stdout,
    "tools/show.clad.toml  OK  (tool: show)\ntools/sub/absent.clad.toml  OK  (tool: absent)\n",
  );
  assert.match(mixed.stderr, /other.clad.toml {2}ERROR: invalid TOML/);
  const { code, json } = await cli(project, ["validate", "--portable", "--json"]);
  assert.equal(code, 1);
  assert.deepEqual(json.files[0].error.problems.map(({ key }) => key), [
    "tool.read_only",
    "args.files.root",
    "args.files.list",
    "args.files.max_items",
  ]);
  assert.equal(json.files[1].ok, true);
});

Deno.test("schema gives the model APIs' definitions", async () => {
  using project = tempProject(FILES);
  const { inputSchema } = (await cli(project, ["schema", "show"])).json;
  assert.deepEqual((await cli(project, ["schema", "show", "--format", "openai"])).json, {
    type: "function",
    function: { name: "show", description: "Show files", parameters: inputSchema },
  });
  const all = (await cli(project, ["schema", "--format", "anthropic"])).json;
  assert.deepEqual(all[1], { name: "show", description: "Show files", input_schema: inputSchema });
  assert.equal((await cli(project, ["schema", "--format", "other"])).code, 2);
});

Deno.test("serve does not start without the ledger's signing key", async () => {
  using project = tempProject({ ...FILES, "toolclad.toml": 'evidence.signing_key = "gone.pem"' });
  const { code, stderr } = await cli(project, ["serve"]);
  assert.equal(code, 1);
  assert.match(stderr, /gone.pem: no such file/);
});
