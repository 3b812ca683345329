import assert from "node:assert/strict";
import { join } from "node:path";
import { cli } from "../support/cli.ts";
import { connectStdio, startHttp, TOKEN } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";

const MODULES = join(REPO, "node_modules");
const FILESYSTEM = join(MODULES, "@modelcontextprotocol/server-filesystem/dist/index.js");

const READ_NOTE = `
[tool]
name = "read_note"
description = "Read a Markdown note"
[args.note]
type = "string"
required = true
pattern = '[a-z_]+\\.md'
[args.lines]
type = "integer"
min = 1
max = 2
[mcp]
server = "files"
tool = "read_text_file"
[mcp.field_map]
note = "path"
lines = "head"
[output]
format = "text"
`;

function filesProject() {
  const project = tempProject({
    "notes/plan.md": "one\ntwo\nthree\n",
    "notes/keys.txt": "private",
    "tools/read_note.clad.toml": READ_NOTE,
    "tools/read_any.clad.toml": READ_NOTE.replace("read_note", "read_any").replace(/pattern.*/, ""),
  });
  const exec = [
    Deno.execPath(),
    "run",
    "-A",
    "--no-config",
    "--node-modules-dir=manual",
    FILESYSTEM,
  ];
  project.write(
    "toolclad.toml",
    `
[mcp.servers.files]
exec = ${JSON.stringify([...exec, project.path("notes")])}
env = { DENO_DIR = "${project.path(".deno")}" }`,
  );
  return project;
}

Deno.test("a proxy manifest refuses what the filesystem server alone would allow", async () => {
  using project = filesProject();
  await using mcp = await connectStdio(project);
  const call = async (name: string, args: object) => mcp.finish(await mcp.call(name, args));
  assert.equal((await call("read_any", { note: "keys.txt" })).data.results.content, "private");

  const refused = await call("read_note", { note: "keys.txt" });
  assert.ok(refused.isError && !JSON.stringify(refused).includes("private"));
  assert.ok((await call("read_note", { note: "plan.md", lines: 3 })).isError);

  const { data } = await call("read_note", { note: "plan.md", lines: "2" });
  assert.deepEqual([data.status, data.results.content], ["success", "one\ntwo"]);
  const missing = await call("read_note", { note: "gone.md" });
  assert.equal(missing.data.status, "error");
  assert.match(missing.data.error, /ENOENT/);
});

Deno.test("run makes the call for a declared server, and previews any other", async () => {
  using project = filesProject();
  const run = () => cli(project, ["run", "tools/read_note.clad.toml", "--arg", "note=plan.md"]);
  const real = await run();
  assert.deepEqual([real.code, real.json.results.content], [0, "one\ntwo\nthree\n"]);
  project.write("toolclad.toml", "");
  assert.equal((await run()).json.status, "delegation_preview");
});

testWith(["bwrap"], "where the sandbox is required, a stdio server is confined", async () => {
  using project = tempProject({ "tools/read_note.clad.toml": READ_NOTE, "private.txt": "x" });
  const exec = `exec = ["ls", "${project.path("private.txt")}"]`;
  const run = async (runtime: string) => {
    project.write("toolclad.toml", `${runtime}\n[mcp.servers.files]\n${exec}`);
    return (await cli(project, ["run", "tools/read_note.clad.toml", "--arg", "note=a.md"])).json;
  };
  assert.match((await run("")).error, /exited with code 0/);
  const confined = await run('[runtime]\nsandbox = "required"');
  assert.equal(confined.confinement.sandbox, "bubblewrap");
  assert.match(confined.error, /No such file/);
});

testWith(["bwrap"], "the filesystem server works in the sandbox, on a root", async () => {
  using project = filesProject();
  const readable = JSON.stringify([Deno.execPath(), MODULES]);
  const servers = Deno.readTextFileSync(project.path("toolclad.toml"))
    .replace(project.path(".deno"), "/tmp/deno");
  project.write("toolclad.toml", `[runtime]\nsandbox_read = ${readable}\n${servers}`);
  project.write("tools/read_note.clad.toml", `${READ_NOTE}[tool.sandbox]\nread = ["notes"]`);
  const args = [
    "run",
    "tools/read_note.clad.toml",
    "--arg",
    "note=plan.md",
    "--root",
    "notes=notes",
  ];
  const { json } = await cli(project, args);
  assert.equal(json.results.content, "one\ntwo\nthree\n", json.error);
  assert.deepEqual(json.confinement.read, [project.path("notes")]);
});

Deno.test("a server is reached over HTTP, with a secret in a header", async () => {
  using upstream = filesProject();
  await using server = await startHttp(upstream);
  using project = tempProject({
    "toolclad.toml": `[mcp.servers.files]
url = "${server.url}"
headers = { Authorization = "Bearer {_secret:token}" }`,
    "tools/far.clad.toml": READ_NOTE.replace("read_text_file", "read_any")
      .replace(/\[mcp.field_map\][^[]*/, ""),
  });
  const run = async (token: string) =>
    (await cli(project, ["run", "tools/far.clad.toml", "--arg", "note=plan.md"], {
      env: { TOOLCLAD_SECRET_TOKEN: token },
    })).json;
  assert.match(JSON.stringify((await run(TOKEN)).results), /one\\ntwo/);
  assert.match((await run("not-the-token")).error, /HTTP 401/);
});
