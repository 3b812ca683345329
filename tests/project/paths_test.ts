import assert from "node:assert/strict";
import { buildCommand, execute, generateMcpSchema } from "../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refuses,
  refusesToLoad,
} from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject } from "../support/project.ts";

function logs() {
  const project = libraryProject({
    "log/app/a.log": "a",
    "log-other/b.log": "b",
    "toolclad.toml": 'roots.log = "log"',
  });
  Deno.symlinkSync("log", project.path("alias"));
  Deno.symlinkSync("../log-other", project.path("log/out"));
  Deno.symlinkSync("app/a.log", project.path("log/latest"));
  Deno.symlinkSync("loop", project.path("loop"));
  const tool = (keys: string, exec = ["cat", "{p}"], command = "") => {
    const args = argsToml({ p: `type = "path", root = "log", ${keys}` });
    return commandTool(exec, { args, command }, project.dir);
  };
  const place = (keys: string, p: string) => buildCommand(tool(keys), { p }).argv[1];
  return { ...project, tool, place };
}

Deno.test("allow_absolute admits an absolute path only inside the root", () => {
  using project = logs();
  const { path, place } = project;
  const keys = "allow_absolute = true";
  for (const given of ["app/a.log", path("log/app/a.log"), path("alias/latest")]) {
    assert.equal(place(keys, given), path("log/app/a.log"));
  }
  assert.equal(place(keys, path("log")), path("log"));
  for (const name of ["", "log-other/b.log", "log/out/b.log", "missing/x", "loop/x"]) {
    refuses(() => place(keys, path(name)), "invalid_arguments", /is outside the root 'log'/);
  }
  refuses(() => place(keys, `${path("log")}/../log-other`), "invalid_arguments", /'\.\.'/);
  refuses(() => place("required = true", path("log/app")), "invalid_arguments", /relative path/);
  const { description } = generateMcpSchema(project.tool(keys)).inputSchema.properties.p;
  assert.match(description, /or absolute and inside it/);
  const unrooted = argsToml({ p: `type = "path", ${keys}` });
  refusesToLoad(commandToml(["cat"], { args: unrooted }), /allow_absolute but has no root/);
});

Deno.test("a folder keeps its closing slash, and a file may have none", () => {
  using project = logs();
  const { path, place } = project;
  const keys = "required = true";
  const given = ["app", "app/", "app//", "app/.", "new/", ".", "./"];
  const expected = ["/app", "/app/", "/app/", "/app/", "/new/", "", "/"];
  assert.deepEqual(given.map((p) => place(keys, p)), expected.map((end) => path("log") + end));
  refuses(() => place(keys, "app/a.log/"), "invalid_arguments", /is not a folder/);
  const relative = project.tool(keys, ["ls", "{_p_relative}"], 'cwd = "log"');
  assert.equal(buildCommand(relative, { p: "app/" }).argv[1], "./app/");
});

testWith(
  ["rsync"],
  "rsync copies the contents of dir/, and dir itself without the slash",
  async () => {
    using project = logs();
    const tool = project.tool("required = true", ["rsync", "-r", "{p}", "{_root:log}/copy"]);
    const copied = () => [...Deno.readDirSync(project.path("log/copy"))].map((e) => e.name).sort();
    await execute(tool, { p: "app/" });
    assert.deepEqual(copied(), ["a.log"]);
    await execute(tool, { p: "app" });
    assert.deepEqual(copied(), ["a.log", "app"]);
  },
);

Deno.test("with follow_link = false a path names the link, in a folder that is still followed", () => {
  using project = logs();
  const { path, place } = project;
  const keys = "follow_link = false";
  for (const link of ["latest", "out"]) assert.equal(place(keys, link), path("log", link));
  for (const through of ["out/", "out/.", "out/b.log"]) {
    refuses(() => place(keys, through), "invalid_arguments", /escapes the root/);
  }
  refuses(() => place(`${keys}, kind = "file"`, "latest"), "invalid_arguments", /not a regular/);
});

Deno.test("allow_any_name admits a tab, and no other control character", () => {
  using project = logs();
  assert.equal(project.place("allow_any_name = true", "a\tb"), project.path("log/a\tb"));
  assert.equal(project.place("allow_any_name = true", "a: b"), project.path("log/a: b"));
  refuses(() => project.place("allow_any_name = true", "a\x1bb"), "invalid_arguments", /control/);
});
