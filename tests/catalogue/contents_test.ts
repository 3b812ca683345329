import assert from "node:assert/strict";
import { join } from "node:path";
import { catalogueModule, MODULE } from "../../scripts/catalogue.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { cli } from "../support/cli.ts";
import { REPO, tempProject } from "../support/project.ts";
import { manifestText, NAMES, PACK_NAMES } from "./bench.ts";
import { GROUPS } from "./groups.ts";

Deno.test("every catalogue manifest has a test", () => {
  const tested = Object.values(GROUPS).flatMap(({ cases }) => Object.keys(cases));
  assert.deepEqual([...new Set(tested)].sort(), NAMES);
  assert.ok(NAMES.length >= 25);
});

Deno.test("the embedded catalogue is current", () => {
  const isCurrent = Deno.readTextFileSync(MODULE) === catalogueModule();
  assert.ok(isCurrent, "run: deno run -A scripts/catalogue.ts");
});

Deno.test("the catalogue's page names every tool and pack", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/reference/catalogue.md", import.meta.url));
  assert.deepEqual([...NAMES, ...PACK_NAMES].filter((name) => !page.includes(`\`${name}\``)), []);
});

Deno.test("every catalogue manifest states its facts and its remaining risk", () => {
  for (const name of NAMES) {
    const text = manifestText(name);
    const { manifest: { tool }, warnings, args, backend } = compileManifest(text, {});
    assert.deepEqual([tool.name, warnings], [name, []]);
    assert.match(text, /^# Remaining risk: /m, name);
    assert.ok(tool.description && tool.cedar, name);
    for (const arg of args.values()) assert.ok(arg.definition.description, `${name}.${arg.name}`);
    if (backend.name === "session") continue;
    assert.equal(typeof tool.read_only, "boolean", name);
    // Either would keep the tool from running on a bare machine.
    assert.equal(tool.sandbox, undefined, name);
    assert.ok(!tool.human_approval && ["low", "medium"].includes(tool.risk_tier), name);
  }
});

Deno.test("every pack states its remaining risk, and describes each command and argument", () => {
  for (const name of PACK_NAMES) {
    const text = manifestText(name);
    const { manifest, warnings, operations } = compileManifest(text, {});
    assert.deepEqual([manifest.tool.name, warnings, NAMES.includes(name)], [name, [], false]);
    assert.match(text, /^# Remaining risk: /m, name);
    for (const { name, tool, description, args } of operations) {
      assert.ok(description && typeof tool.read_only === "boolean", name);
      assert.ok(tool.read_only || tool.risk_tier !== "low", name);
      for (const arg of args.values()) assert.ok(arg.definition.description, `${name}.${arg.name}`);
    }
  }
});

Deno.test("a relative path needs the program to run in its root", () => {
  const elsewhere = manifestText("sha256sum").replace('cwd = "workspace"', "");
  assert.throws(() => compileManifest(elsewhere, {}), /run in that argument's root/);
});

Deno.test("every manifest passes the strict checks, and every recorded case holds", async () => {
  using project = tempProject();
  const [tools, packs] = ["tools", "packs"].map((folder) => join(REPO, "examples", folder));
  for (const args of [["validate", "--strict", tools, packs], ["test", "--cases", packs]]) {
    const { code, stdout, stderr } = await cli(project, args);
    assert.equal(code, 0, stdout + stderr);
  }
});
