import assert from "node:assert/strict";
import { execute, openToolbox } from "../../mod.ts";
import { argsToml, commandToml, rejects } from "../support/manifests.ts";
import { eventually, libraryProject } from "../support/project.ts";

const echo = (name: string, word = name, args = "") =>
  commandToml(["echo", word], { args }).replace('"probe"', `"${name}"`);
const namesOf = (toolbox) => toolbox.list().map(({ name }) => name);
const said = async (toolbox, name: string, args = {}) =>
  (await toolbox.call(name, args)).results.raw_output.trim();
const failed = (toolbox) =>
  toolbox.failures().map(({ file, error }) => `${file.split("/").at(-1)}: ${error.message}`).join(
    "\n",
  );

Deno.test("tools are found beneath the folder; broken and doubled ones are reported", async () => {
  using project = libraryProject({
    "tools/b.clad.toml": echo("b"),
    "tools/deep/er/a.clad.toml": echo("a"),
    "tools/.#b.clad.toml": "junk",
    "tools/broken.clad.toml": "[tool",
    "tools/twin1.clad.toml": echo("twin"),
    "tools/twin2.clad.toml": echo("twin"),
  });
  Deno.symlinkSync("..", project.path("tools/deep/loop"));
  for (const dir of [project.dir, project.path("tools")]) {
    const toolbox = await openToolbox(dir);
    assert.deepEqual(namesOf(toolbox), ["a", "b"]);
    assert.match(
      failed(toolbox),
      /^broken.*invalid TOML[^]*twin1.*two tools have the name 'twin'[^]*twin2/,
    );
    assert.equal(await said(toolbox, "a"), "a");
    await rejects(toolbox.call("bb"), "unknown_tool", /did you mean 'b'/);
    await rejects(toolbox.call("broken"), "invalid_manifest", /did not load/);
    await rejects(execute(toolbox.list()[0].manifest), "usage", /toolbox.call/);
  }
  await rejects(openToolbox(project.path("none")), "not_found", /no tools folder/);
});

Deno.test("a vendor's folder may bring types, and nothing that replaces the operator's rules", async () => {
  using project = libraryProject({
    "tools/ok/toolclad.toml": '[types.colour]\nbase = "enum"\nallowed = ["red"]',
    "tools/ok/a.clad.toml": echo("a", "{c}", argsToml({ c: 'type = "colour"' })),
    "tools/roots/toolclad.toml": 'roots.workspace = "/"',
    "tools/roots/b.clad.toml": echo("b"),
    "tools/scoped/scope/scope.toml": "[scope]",
    "tools/scoped/sub/c.clad.toml": echo("c"),
    "tools/ruled/policies/all.cedar": "permit(principal, action, resource);",
    "tools/ruled/d.clad.toml": echo("d"),
  });
  const toolbox = await openToolbox(project.dir);
  assert.deepEqual(namesOf(toolbox), ["a"]);
  assert.equal(await said(toolbox, "a", { c: "red" }), "red");
  assert.match(
    failed(toolbox),
    /only \[types\][^]*policies are not allowed[^]*scope file is not allowed/,
  );
});

Deno.test("handlers carry out callback tools, through the same stages", async () => {
  const callback = (name: string) =>
    `[tool]\nname = "${name}"\ndispatch = "callback"\ntimeout_seconds = 1\n${
      argsToml({ n: 'type = "integer"' })
    }`;
  using project = libraryProject(
    Object.fromEntries(
      ["double", "fail", "hang", "constructor"].map((
        name,
      ) => [`tools/${name}.clad.toml`, callback(name)]),
    ),
  );
  const toolbox = await openToolbox(project.dir, {
    handlers: {
      double: ({ n }, { principal }) => ({ n: n * 2, principal }),
      fail: () => Promise.reject(new Error("no luck")),
      hang: () => new Promise(() => {}),
    },
  });
  assert.deepEqual((await toolbox.call("double", { n: "21" }, { principal: "ada" })).results, {
    n: 42,
    principal: "ada",
  });
  await rejects(toolbox.call("double", { n: "x" }), "invalid_arguments", /integer/);
  assert.equal((await toolbox.call("fail")).error, "no luck");
  assert.equal((await toolbox.call("hang")).status, "timeout");
  await rejects(toolbox.call("constructor"), "not_executable", /handler/);
});

Deno.test("reload switches at once, and keeps the last good version of a broken file", async () => {
  using project = libraryProject({
    "tools/a.clad.toml": echo("a", "one"),
    "tools/b.clad.toml": echo("b"),
  });
  const toolbox = await openToolbox(project.dir);
  assert.equal(await toolbox.reload(), false);
  project.write("tools/a.clad.toml", echo("a", "two"));
  Deno.removeSync(project.path("tools/b.clad.toml"));
  assert.equal(await said(toolbox, "a"), "one");
  assert.equal(await toolbox.reload(), true);
  assert.deepEqual([namesOf(toolbox), await said(toolbox, "a")], [["a"], "two"]);
  project.write("tools/a.clad.toml", "[tool");
  project.write("tools/0.clad.toml", echo("a", "usurper"));
  assert.equal(await toolbox.reload(), false);
  assert.equal(await said(toolbox, "a"), "two");
  assert.equal(toolbox.failures().length, 2);
});

Deno.test("a reload never lifts a rule because its file broke or vanished", async () => {
  const scoped = echo("s", "{t}", argsToml({ t: 'type = "scope_target", scope_check = true' }));
  using project = libraryProject({
    "tools/s.clad.toml": scoped,
    "tools/plain.clad.toml": echo("plain", "{_root:w}"),
    "toolclad.toml": 'roots.w = "tools"',
    "scope/scope.toml": '[scope]\nallowed_domains = ["a.example"]',
    "policies/all.cedar": "permit(principal, action, resource);",
  });
  const toolbox = await openToolbox(project.dir);
  assert.equal(await said(toolbox, "s", { t: "a.example" }), "a.example");
  project.write("scope/scope.toml", "[scope");
  Deno.removeSync(project.path("toolclad.toml"));
  await toolbox.reload();
  await rejects(toolbox.call("s", { t: "a.example" }), "invalid_config", /invalid TOML/);
  assert.equal(await said(toolbox, "plain"), project.path("tools"));
  Deno.removeSync(project.path("policies"), { recursive: true });
  await toolbox.reload();
  await rejects(toolbox.call("plain"), "policy_denied", /every call is denied/);
  project.write("policies/all.cedar", "permit(principal, action, resource);");
  await toolbox.reload();
  assert.equal(await said(toolbox, "plain"), project.path("tools"));
});

Deno.test("close cancels the calls in flight, and refuses later ones", async () => {
  using project = libraryProject({ "tools/nap.clad.toml": commandToml(["sleep", "600"]) });
  const toolbox = await openToolbox(project.dir);
  let started = false;
  const call = toolbox.call("probe", {}, {}, { onStart: () => started = true });
  await eventually(() => started);
  await toolbox.close();
  assert.equal((await call).error, "the call was cancelled");
  await rejects(toolbox.call("probe"), "cancelled", /closed/);
});

Deno.test("a call that is waiting for approval meets a policy that was reloaded meanwhile", async () => {
  using project = libraryProject({
    "tools/a.clad.toml": echo("a"),
    "policies/all.cedar": "permit(principal, action, resource);",
  });
  const toolbox = await openToolbox(project.dir);
  const afterReloading = (policy: string) => ({
    async gate() {
      project.write("policies/more.cedar", policy);
      await toolbox.reload();
      return { allowed: true };
    },
  });
  assert.equal((await toolbox.call("a", {}, afterReloading("// nothing"))).status, "success");
  const forbid = afterReloading("forbid(principal, action, resource);");
  await rejects(toolbox.call("a", {}, forbid), "policy_denied", /more.cedar/);
});
