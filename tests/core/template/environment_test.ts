import assert from "node:assert/strict";
import { execute } from "../../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refusesToLoad,
  rejects,
} from "../../support/manifests.ts";
import { testWith } from "../../support/needs.ts";
import { libraryProject } from "../../support/project.ts";

const args = argsToml({
  zone: 'type = "enum", allowed = ["UTC", "Asia/Tokyo"]',
  text: 'type = "string"',
  many: 'type = "enum", allowed = ["a"], list = true, max_items = 2',
});

Deno.test("env takes a root, an enum and a pager that is off", async () => {
  using project = libraryProject({ "toolclad.toml": 'roots.kube = "k"', "k/config": "" });
  const command = 'env = { CONF = "{_root:kube}/config", ZONE = "{zone}", GIT_PAGER = "cat" }';
  const tool = commandTool(["printenv"], { args, command }, project.dir);
  const printed = async (given: object) =>
    (await execute(tool, given)).results.raw_output.match(/^(?:CONF|ZONE|GIT_PAGER)=.*/gm).sort();
  const fixed = [`CONF=${project.path("k/config")}`, "GIT_PAGER=cat"];
  assert.deepEqual(await printed({ zone: "Asia/Tokyo" }), [...fixed, "ZONE=Asia/Tokyo"]);
  assert.deepEqual(await printed({}), fixed);
  const mixed = commandTool(
    ["printenv"],
    { args, command: 'env.A = "{_root:kube}/{zone}"' },
    project.dir,
  );
  await rejects(execute(mixed), "invalid_arguments", /'zone' is absent, but the variable A/);
  const unbound = commandTool(["printenv"], { command: 'env.A = "{_root:other}"' }, project.dir);
  await rejects(execute(unbound), "unbound_root", /'other'/);
});

testWith(["bwrap"], "a root that only env names is in the sandbox", async () => {
  using project = libraryProject({ "toolclad.toml": 'roots.kube = "k"', "k/config": "seen" });
  const parts = { command: 'env.CONF = "{_root:kube}/config"', tool: "allow_interpreter = true" };
  const tool = commandTool(["sh", "-c", 'cat "$CONF"'], parts, project.dir);
  assert.equal((await execute(tool, {}, { sandbox: true })).results.raw_output, "seen");
});

Deno.test("env takes no open value, and no pager that runs", () => {
  const load = (command: string, pattern: RegExp) =>
    refusesToLoad(commandToml(["echo"], { args, command }), pattern);
  for (const name of ["text", "many", "_output_file"]) load(`env.A = "{${name}}"`, /takes only/);
  for (const value of ["less", "cat x", "{zone}", "{_secret:a}"]) {
    load(`env.SYSTEMD_PAGER = "${value}"`, /can load code[^]*"cat"/);
  }
  for (const line of ['LD_PRELOAD = "{_root:a}"', 'EDITOR = "cat"', 'LD_PAGER_X = ""']) {
    load(`env.${line}`, /can load code/);
  }
  assert.ok(commandTool(["echo"], { command: 'env = { PAGER = "", MANPAGER = "cat" }' }));
});
