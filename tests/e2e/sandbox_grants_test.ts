/** What the operator grants beside the sandbox: an exemption, and a lasting home. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cli } from "../support/cli.ts";
import { commandToml } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

const tool = (name: string, exec: string[], keys = "") => ({
  [`tools/${name}.clad.toml`]: commandToml(exec, { tool: `allow_interpreter = true\n${keys}` })
    .replace('"probe"', `"${name}"`),
});
const run = async (project, name: string, ...flags: string[]) =>
  (await cli(project, ["run", name, "--json", ...flags])).json;

testWith(["bwrap", "ps"], "an exempt tool runs unconfined, and its envelope says so", async () => {
  using project = tempProject({
    "toolclad.toml":
      '[runtime]\nsandbox = "required"\nsandbox_exempt = ["listed", "insists", "typo"]',
    ...tool("listed", ["ps", "-o", "pid=", "-p", `${Deno.pid}`]),
    ...tool("unlisted", ["ps"]),
    ...tool("insists", ["true"], "sandbox = {}"),
  });
  const listed = await run(project, "listed");
  assert.equal(listed.results.raw_output.trim(), `${Deno.pid}`);
  assert.deepEqual(listed.confinement, { sandbox: "none", exempt: true });
  assert.match((await run(project, "unlisted")).error.message, /inspects the host.*sandbox_exempt/);
  assert.equal((await run(project, "insists")).confinement.sandbox, "bubblewrap");
  const { stdout } = await cli(project, ["doctor"]);
  assert.match(stdout, /warning .*sandbox_exempt names 'typo', and there is no such tool/);
  assert.match(stdout, /warning .*'insists' is confined all the same/);
});

testWith(["bwrap"], "a home lasts if the manifest asks and the operator grants", async () => {
  const count = ["sh", "-c", "echo >>$HOME/calls; wc -l <$HOME/calls"];
  using project = tempProject({
    "toolclad.toml": `[roots]\nall = "."
      [runtime.homes]\ngranted = "cache/granted"\nsilent = "cache/silent"`,
    ...tool("granted", count, "lasting_home = true"),
    ...tool("ungranted", count, "lasting_home = true\nsandbox = {}"),
    ...tool("silent", count, "sandbox = {}"),
    ...tool(
      "nosy",
      [
        "sh",
        "-c",
        'cd "$0"; cat cache/granted/calls || touch cache/granted/x || echo kept',
        "{_root:all}",
      ],
      'sandbox = { write = ["all"] }',
    ),
  });
  const calls = async (name: string, ...flags: string[]) =>
    (await run(project, name, ...flags)).results.raw_output.trim();
  const preview = await cli(project, ["test", "granted", "--sandbox", "--json"]);
  assert.deepEqual(preview.json.confinement.write, [project.path("cache/granted")]);
  assert.ok(!existsSync(project.path("cache")));
  assert.equal(await calls("granted"), "1");
  assert.equal(await calls("granted", "--sandbox"), "2");
  assert.equal(Deno.statSync(project.path("cache/granted")).mode! & 0o777, 0o700);
  for (const name of ["ungranted", "silent", "ungranted", "silent"]) {
    assert.equal(await calls(name), "1");
  }
  assert.equal(await calls("nosy"), "kept");
  const { stdout } = await cli(project, ["doctor"]);
  assert.match(stdout, /asks for a lasting home.*\n +tools: ungranted/);
  assert.match(stdout, /warning .*homes grants 'silent' a home, and no such tool asks/);
});

testWith(
  ["bwrap"],
  "a tool that may write the project cannot change its SSH settings",
  async () => {
    const script = 'cd "$0"; echo x >>notes; echo x >>ssh_config; cat notes ssh_config';
    using project = tempProject({
      "toolclad.toml": 'roots.all = "."\nssh.config = "ssh_config"',
      "ssh_config": "Host *\n",
      ...tool("writer", ["sh", "-c", script, "{_root:all}"], 'sandbox = { write = ["all"] }'),
    });
    assert.equal((await run(project, "writer")).results.raw_output, "x\nHost *\n");
  },
);
