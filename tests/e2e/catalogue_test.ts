import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeRepository } from "../catalogue/cases/repository.ts";
import { cli } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";
import { cliAs, testAsEachUser } from "../support/users.ts";

const EXAMPLES = join(REPO, "examples");
const example = (name: string) => join(EXAMPLES, `tools/${name}.clad.toml`);

testWith(["git"], "add lists the whole catalogue, and writes nothing", async () => {
  using project = tempProject();
  const { tools } = (await cli(project, ["add", "--json"])).json;
  assert.deepEqual(
    tools.map(({ name }) => `${name}.clad.toml`).sort(),
    [...Deno.readDirSync(join(EXAMPLES, "tools"))].map(({ name }) => name).sort(),
  );
  const { code, stdout } = await cli(project, ["add"]);
  assert.equal(code, 0);
  assert.match(stdout, /^git_log +git +yes +List commits$/m);
  assert.match(stdout, /^github_list_issues +\(http\) +- /m);
  assert.equal(existsSync(project.path("tools")), false);
});

testWith(["git", "curl", "psql"], "add copies manifests and says what they need", async () => {
  using project = tempProject();
  const names = ["git_log", "git_show", "curl_fetch", "psql_query"];
  const { code, stdout } = await cli(project, ["add", ...names]);
  assert.equal(code, 0);
  for (const name of names) {
    const copy = Deno.readTextFileSync(project.path(`tools/${name}.clad.toml`));
    assert.equal(copy, Deno.readTextFileSync(example(name)));
  }
  assert.match(stdout, /git_log, git_show: the root 'workspace' is not bound: .*\[roots\]/);
  assert.match(stdout, /curl_fetch: .*scope\/scope\.toml/);
  assert.match(stdout, /psql_query: .*TOOLCLAD_SECRET_PG_READONLY_PASSWORD/);
  assert.match(stdout, /psql_query: .*\[command\.env\]/);

  project.write("toolclad.toml", '[roots]\nworkspace = "."');
  const again = await cli(project, ["add", "git_log", "--json"]);
  const file = project.path("tools/git_log.clad.toml");
  assert.deepEqual(again.json, {
    files: [{ name: "git_log", file, status: "unchanged" }],
    needs: [],
  });
});

Deno.test("add keeps a changed file, and writes through no link", async () => {
  using project = tempProject({ "mine/git_log.clad.toml": "# mine" });
  Deno.symlinkSync(project.path("elsewhere"), project.path("mine/git_show.clad.toml"));
  const args = ["add", "git_log", "git_show", "read_file", "--tools", "mine"];
  const { code, stderr } = await cli(project, args);
  assert.equal(code, 1);
  assert.match(stderr, /git_log\.clad\.toml differs[^]*git_show\.clad\.toml differs/);
  assert.equal(Deno.readTextFileSync(project.path("mine/git_log.clad.toml")), "# mine");
  assert.equal(existsSync(project.path("elsewhere")), false);
  assert.ok(existsSync(project.path("mine/read_file.clad.toml")));
});

Deno.test("add suggests near names, and then copies nothing", async () => {
  using project = tempProject();
  const { code, stderr } = await cli(project, ["add", "read_file", "git_lgo", "curl", "../x"]);
  assert.equal(code, 1);
  assert.match(stderr, /'git_lgo'; did you mean 'git_log'\?/);
  assert.match(stderr, /'curl'; did you mean 'curl_fetch'\?/);
  assert.match(stderr, /'\.\.\/x'; 'toolclad add' lists/);
  assert.equal(existsSync(project.path("tools")), false);
});

Deno.test("the examples run where they are", async () => {
  using project = tempProject();
  const { json } = await cli(project, ["run", example("read_file"), "--arg", "path=LICENSE"]);
  assert.equal(json.results.raw_output, Deno.readTextFileSync(join(REPO, "LICENSE")));
});

testWith(["git"], "the example policies fit the catalogue, and decide calls", async () => {
  using project = tempProject();
  makeRepository(project.dir);
  const policies = ["--policies", join(EXAMPLES, "governed/policies")];
  const check = ["policy", "check", "--tools", join(EXAMPLES, "tools"), ...policies];
  const checked = await cli(project, check);
  assert.equal(checked.code, 0, checked.stdout + checked.stderr);
  const log = ["run", example("git_log"), "--root", "workspace=.", ...policies];
  assert.equal((await cli(project, log)).json.results.commits.length, 3);
  assert.match((await cli(project, [...log, "--arg", "max_count=51"])).stderr, /short-logs-only/);
});

testAsEachUser(["git", "bwrap", "ps"], "added tools run with --sandbox", async (user) => {
  using project = tempProject({ "toolclad.toml": '[roots]\nworkspace = "."' });
  makeRepository(project.dir);
  const run = (...args: string[]) => cliAs(user, project, args);
  assert.equal((await run("add", "git_log", "process_list")).code, 0);
  const { json } = await run("run", "git_log", "--sandbox", "--arg", "author=O'Two");
  assert.deepEqual(json.results.commits.map(({ subject }) => subject), ["Fix login (urgent)!"]);
  assert.equal(json.confinement.sandbox, "bubblewrap");
  const refused = await run("run", "process_list", "--sandbox");
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /inspects the host/);
});

testWith(["systemctl", "bwrap"], "a need that a pack's tools share is said once", async () => {
  using project = tempProject({ "toolclad.toml": '[runtime]\nsandbox = "required"' });
  const { json } = await cli(project, ["add", "systemd", "--json"]);
  const needs = json.needs.filter(({ message }) => message.includes("inspects the host"));
  assert.equal(needs.length, 1);
  assert.match(needs[0].message, /^each inspects the host/);
  assert.ok(needs[0].tools.includes("systemd.restart"));
});

Deno.test("add names a whole pack once, and only the tools of a pack that lack something", async () => {
  using project = tempProject();
  const { stdout } = await cli(project, ["add", "files", "host"]);
  assert.match(stdout, /^ {2}files\.\*: the root 'files' is not bound/m);
  assert.match(stdout, /^ {2}host\.file_holders: the root 'system' is not bound/m);
});
