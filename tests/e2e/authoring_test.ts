import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

const OLD = `# Kept.
[tool]
name = "say"
binary = "echo"

[args.file]
type = "string"
description = "A word"

[command]
template = "echo 'a: {file}'" # Also kept.

[output]
format = "text"
`;

testWith(["git"], "init makes a project in which each printed command works", async () => {
  using project = tempProject();
  const env = { TOOLCLAD_EVIDENCE_DIR: "" };
  const { next } = (await cli(project, ["init", "--json"])).json;
  assert.equal(next.length, 3);
  for (const line of [...next, "toolclad validate --strict"]) {
    const { code, stdout, stderr } = await cli(project, line.split(" ").slice(1), { env });
    assert.equal(code, 0, `${line}: ${stderr}`);
    if (line.includes(" run ")) assert.match(stdout, /Hello, Ada!/);
  }
  assert.ok(Deno.statSync(project.path(".toolclad/evidence/ledger")).isDirectory);
  const git = (...args: string[]) =>
    new TextDecoder().decode(
      new Deno.Command("git", { args, cwd: project.dir }).outputSync().stdout,
    );
  git("init");
  assert.match(git("status", "--porcelain", "--ignored"), /^!! \.toolclad\/$/m);
});

Deno.test("init never overwrites, and writes nothing for a bad request", async () => {
  using project = tempProject({ "toolclad.toml": "# mine\n", "tools/say.clad.toml": OLD });
  const [again, taken, climbing, backend, unnamed] = await Promise.all([
    cli(project, ["init"]),
    cli(project, ["init", "say"]),
    cli(project, ["init", "../out"]),
    cli(project, ["init", "x", "--backend", "grpc"]),
    cli(project, ["init", "--", "ls"]),
  ]);
  assert.match(again.stdout, /^kept +toolclad\.toml$/m);
  assert.deepEqual([again, taken, climbing, backend, unnamed].map((r) => r.code), [0, 1, 1, 2, 2]);
  assert.match(taken.stderr, /already exists/);
  assert.match(climbing.stderr, /not a valid tool name/);
  assert.equal(Deno.readTextFileSync(project.path("toolclad.toml")), "# mine\n");
  assert.equal(Deno.readTextFileSync(project.path("tools/say.clad.toml")), OLD);
  assert.equal([...Deno.readDirSync(project.path("tools"))].length, 2);
});

testWith(["sqlite3"], "scaffolds and drafts pass --strict, and run", async () => {
  using project = tempProject({ "my notes.txt": "one\ntwo\n" });
  await Promise.all([
    cli(project, ["init"]),
    cli(project, ["init", "top", "--", "head", "--lines={n}", "{file}"]),
    ...["http", "mcp", "session", "browser"].map((b) => cli(project, ["init", b, "--backend", b])),
  ]);
  const [strict, top, mcp, session] = await Promise.all([
    cli(project, ["validate", "--strict", "--json"]),
    cli(project, ["run", "top", "--arg", "n=1", "--arg", "file=my notes.txt", "--json"]),
    cli(project, ["run", "mcp", "--arg", "query=two words", "--json"]),
    cli(project, ["session", "session"], { stdin: 'select {"command": "SELECT 6 * 7000;"}\n' }),
  ]);
  assert.deepEqual([strict.code, strict.json.files.length], [0, 6]);
  assert.equal(top.json.results.raw_output, "one\n");
  assert.equal(mcp.json.status, "delegation_preview");
  assert.match(session.stdout, /42000/, session.stderr);
});

Deno.test("lint names its rule and place, for a file or a folder; --strict fails", async () => {
  const file = "tools/say.clad.toml";
  using project = tempProject({ [file]: OLD.replace(/template.*/, 'exec = ["echo", "{file}"]') });
  const [text, json, strict] = await Promise.all([
    cli(project, ["validate", file]),
    cli(project, ["validate", "--json"]),
    cli(project, ["validate", "--strict", "--json"]),
  ]);
  assert.deepEqual([text.code, json.code, strict.code], [0, 0, 1]);
  assert.match(
    text.stderr,
    /\[string-as-path\]\n.*say\.clad\.toml:7\n.*\n +help: use type = "path"/,
  );
  for (const [{ rule, line }] of [json.json.files[0].warnings, strict.json.error.problems]) {
    assert.deepEqual([rule, line], ["string-as-path", 7]);
  }
});

Deno.test("migrate shows a diff, applies it once, and lists what it cannot decide", async () => {
  using project = tempProject({
    "tools/say.clad.toml": OLD,
    "tools/say.clad.toml.sig": "{}",
    "other/odd.clad.toml": `${OLD}parser = "scripts/parse.py"\n`,
    "other/broken.clad.toml": "[tool",
  });
  const read = () => Deno.readTextFileSync(project.path("tools/say.clad.toml"));
  const [shown, other] = await Promise.all([
    cli(project, ["migrate", "tools"]),
    cli(project, ["migrate", "other"]),
  ]);
  assert.deepEqual([shown.code, other.code, read()], [0, 1, OLD]);
  assert.match(shown.stdout, /^-template = .*\n\+exec = .*[^]*signed again/m);
  assert.match(other.stdout, /^decision: custom output parsers.*\n.*odd\.clad\.toml:15$/m);
  assert.match(other.stderr, /broken\.clad\.toml: invalid TOML/);

  assert.equal((await cli(project, ["migrate", "tools", "--write"])).code, 0);
  assert.equal(read(), OLD.replace(/template = ".*"/, 'exec = ["echo", "a: {file}"]'));
  const { ok, files } = (await cli(project, ["migrate", "tools", "--write", "--json"])).json;
  assert.deepEqual([ok, files[0].written, files[0].diff], [true, false, ""]);
});

Deno.test("schema --manifest needs no project", async () => {
  using project = tempProject();
  const { json } = await cli(project, ["schema", "--manifest"]);
  assert.deepEqual(json.properties.tool.required, ["name"]);
});
