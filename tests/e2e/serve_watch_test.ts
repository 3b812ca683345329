import assert from "node:assert/strict";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { manifest, serveProject } from "./serve_fixture.ts";

const TARGET = '[args.target]\ntype = "ip_address"\nrequired = true\nscope_check = true';
const colours = (list) => `[types.colour]\nbase = "enum"\nallowed = ${JSON.stringify(list)}\n`;
const scope = (range) => `[scope]\nallowed_cidrs = ["${range}"]\n`;

Deno.test("--watch follows the project's files", async (t) => {
  using project = serveProject({
    "toolclad.toml": colours(["red"]),
    "scope/scope.toml": scope("192.0.2.0/24"),
    "tools/say.clad.toml": manifest("say", ["echo", "one"]),
    "tools/aim.clad.toml": manifest("aim", ["echo", "{target}"], { args: TARGET }),
    "tools/paint.clad.toml": manifest("paint", ["echo", "{colour}"], {
      args: '[args.colour]\ntype = "colour"\nrequired = true',
    }),
  });
  await using mcp = await connectStdio(project, ["--watch"]);
  const says = (name, args, expected: RegExp) =>
    eventually(async () => expected.test((await mcp.call(name, args)).text), `${name} ${expected}`);
  const reported = (file) =>
    eventually(() => mcp.logs("load_failed").some((entry) => entry.file?.endsWith(file)), file);

  await t.step("a save by rename", async () => {
    const draft = project.write("tools/.say.tmp", manifest("say", ["echo", "two"]));
    Deno.renameSync(draft, project.path("tools/say.clad.toml"));
    await says("say", {}, /two/);
  });

  await t.step("half a save keeps the last good version, and is reported", async () => {
    const text = manifest("say", ["echo", "three"]);
    const file = project.write("tools/say.clad.toml", text.slice(0, 30));
    await reported("say.clad.toml");
    assert.equal((await mcp.call("say")).data.results.raw_output, "two\n");
    Deno.writeTextFileSync(file, text.slice(30), { append: true });
    await says("say", {}, /three/);
  });

  await t.step("a deleted tool is gone, but its call in flight finishes", async () => {
    const call = mcp.call("hold", { word: "a" });
    await project.holding("a");
    const announced = mcp.listChanges();
    Deno.removeSync(project.path("tools/hold.clad.toml"));
    await eventually(() => mcp.listChanges() > announced);
    await says("hold", {}, /unknown_tool/);
    project.release("a");
    assert.equal((await call).data.status, "success");
  });

  await t.step("types", async () => {
    project.write("toolclad.toml", colours(["red", "blue"]));
    await says("paint", { colour: "blue" }, /"success"/);
  });

  await t.step("an emptied toolclad.toml keeps its settings", async () => {
    project.write("toolclad.toml", "");
    await eventually(() => mcp.stderr().includes("is gone or empty"));
    project.write("toolclad.toml", colours(["red", "blue"]));
  });

  await t.step("scope: a broken file refuses scoped calls only", async () => {
    project.write("scope/scope.toml", scope("198.51.100.0/24"));
    await says("aim", { target: "192.0.2.1" }, /out_of_scope/);
    await says("aim", { target: "198.51.100.1" }, /"success"/);
    project.write("scope/scope.toml", "[scope");
    await reported("scope.toml");
    assert.match((await mcp.call("aim", { target: "198.51.100.1" })).text, /^Refused/);
    assert.equal((await mcp.call("say")).data.status, "success");
  });

  await t.step("policies: a broken one denies", async () => {
    project.write("policies/all.cedar", "permit (");
    await says("say", {}, /^Refused/);
    await reported("policies");
    project.write("policies/all.cedar", "permit (principal, action, resource);");
    await says("say", {}, /"success"/);
    project.write("policies/forbid.cedar", "");
    await says("say", {}, /^Refused/);
  });
});
