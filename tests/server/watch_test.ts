import assert from "node:assert/strict";
import { stampOf, watch } from "../../src/project/watch.ts";
import { eventually, tempProject } from "../support/project.ts";

Deno.test("a stamp follows project files, through renames and links, and nothing else", () => {
  using project = tempProject({ "tools/a.clad.toml": "1", "v1/b.clad.toml": "1" });
  const paths = [project.path("tools"), project.path("scope/scope.toml")];
  const changes = (edit) => {
    const before = stampOf(paths);
    edit();
    return stampOf(paths) !== before;
  };
  assert.ok(!changes(() => project.write("tools/a.clad.toml.swp", "x")));
  assert.ok(!changes(() => project.write("tools/.git/config.toml", "x")));
  assert.ok(!changes(() => project.write("tools/evidence/1/output.txt", "x")));
  assert.ok(changes(() => project.write("scope/scope.toml", "")));
  assert.ok(changes(() => project.write("tools/deep/er/c.clad.toml", "")));
  assert.ok(changes(() => Deno.renameSync(project.write("new", "2"), `${paths[0]}/a.clad.toml`)));
  assert.ok(changes(() => Deno.symlinkSync(project.path("v1"), project.path("tools/linked"))));
  assert.ok(changes(() => project.write("v1/b.clad.toml", "22")));
  assert.ok(!changes(() => Deno.symlinkSync(paths[0], project.path("tools/loop"))));
  assert.ok(changes(() => Deno.removeSync(project.path("tools/a.clad.toml"))));
});

Deno.test("a save in several steps is seen once, when it is complete", async () => {
  const steps = [
    "old",
    "old",
    "",
    "half",
    "whole",
    "whole",
    "whole",
    "",
    "whole",
    "whole",
    "whole",
  ];
  const seen = [];
  let current;
  const look = () => current = steps.shift() ?? current;
  const watcher = watch(look, () => Promise.resolve(void seen.push(current)), 1);
  await eventually(() => steps.length === 0);
  await watcher.stop();
  assert.deepEqual(seen, ["whole"]);
});

Deno.test("a rewrite that keeps the size and the time changes the stamp", () => {
  using project = tempProject();
  const stampWith = (text) => {
    Deno.utimeSync(project.write("tools/a.clad.toml", text), 1, 1);
    return stampOf([project.path("tools")]);
  };
  assert.notEqual(stampWith("max = 9"), stampWith("max = 1"));
  assert.equal(stampWith("max = 1"), stampWith("max = 1"));
});
