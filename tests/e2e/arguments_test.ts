import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { argsToml, commandToml } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { cliAs, testAsEachUser } from "../support/users.ts";

testAsEachUser(
  ["bwrap"],
  "denied files are refused by name, and hidden by the sandbox",
  async (user) => {
    const args = argsToml({ p: 'type = "path", root = "app", allow_absolute = true' });
    using project = tempProject({
      "toolclad.toml": 'roots.app = { path = "app", deny = [".env", "**/*.key", "private"] }',
      "tools/probe.clad.toml": commandToml(["grep", "-rhs", "word", "{p}"], {
        args,
        command: "success_exit_codes = [0, 2]",
      }),
      "app/readme": "word open\n",
      "app/.env": "word env\n",
      "app/a b/tls.key": "word key\n",
      "app/private/x": "word folder\n",
    });
    const run = async (p: string, ...flags: string[]) =>
      (await cliAs(user, project, ["run", "probe", "--json", "--arg", `p=${p}`, ...flags])).json;
    assert.match((await run(project.path("app/.env"))).error.message, /denied by '\.env'/);
    assert.equal((await run(project.path("app"), "--sandbox")).results.raw_output, "word open\n");
    // As the docs say: without the sandbox, a tool that walks a folder still reads them.
    assert.match((await run(".")).results.raw_output, /word env/);
  },
);

testWith(
  ["tar", "bwrap"],
  "a new project is confined, and a draft there finds its file",
  async () => {
    using project = tempProject({ "notes.txt": "" });
    new Deno.Command("tar", { args: ["-cf", "a.tar", "notes.txt"], cwd: project.dir }).outputSync();
    await cli(project, ["init"]);
    await cli(project, ["init", "names", "--", "tar", "-tf", "{archive}"]);
    const [inside, outside] = await Promise.all(
      ["a.tar", "../a.tar"].map((a) =>
        cli(project, ["run", "names", "--json", `--arg=archive=${a}`])
      ),
    );
    assert.equal(inside.json.results.raw_output, "notes.txt\n");
    assert.equal(inside.json.confinement.sandbox, "bubblewrap");
    assert.equal(outside.json.error.code, "invalid_arguments");
  },
);
