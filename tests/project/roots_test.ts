import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildCommand, ToolCladError } from "../../mod.ts";
import { argsToml, commandTool, refuses } from "../support/manifests.ts";
import { tempProject, withEnv } from "../support/project.ts";

function workspace() {
  const project = tempProject({
    "ws/sub/a.txt": "",
    "ws-other/b.txt": "",
    "toolclad.toml": 'roots.ws = "ws"',
  });
  const links = {
    in: "sub",
    back: "../ws/sub",
    out: "../ws-other",
    abs: project.dir,
    dangling: "../missing",
    later: "sub/new.txt",
    loop: "loop",
    "sub/up": "..",
    sneak: "missing/../out",
  };
  for (const [name, target] of Object.entries(links)) {
    Deno.symlinkSync(target, project.path("ws", name));
  }
  const tool = (keys: string) =>
    commandTool(["cat", "{p}"], { args: argsToml({ p: keys }) }, project.dir);
  return { ...project, tool };
}

Deno.test("a rooted path becomes absolute, and cannot leave its root", () => {
  using project = workspace();
  const manifest = project.tool('type = "path", root = "ws"');
  const inside = {
    ".": "",
    "in/a.txt": "sub/a.txt",
    "back": "sub",
    "new/file": "new/file",
    "later": "sub/new.txt",
    "sub/up/in": "sub",
  };
  for (const [p, place] of Object.entries(inside)) {
    assert.equal(buildCommand(manifest, { p }).argv[1], project.path("ws", place));
  }
  for (const p of ["out", "out/b.txt", "out/new.txt", "abs", "dangling", "sneak"]) {
    refuses(() => buildCommand(manifest, { p }), "invalid_arguments", /escapes the root 'ws'/);
  }
  refuses(() => buildCommand(manifest, { p: "loop" }), "invalid_arguments", /cannot be followed/);
});

Deno.test("kind says what must be there", () => {
  using project = workspace();
  const build = (kind: string, p: string) => () =>
    buildCommand(project.tool(`type = "path", root = "ws", kind = "${kind}"`), { p });
  assert.equal(build("dir", "in")().argv[1], project.path("ws/sub"));
  refuses(build("file", "sub"), "invalid_arguments", /not a regular file/);
  refuses(build("dir", "nope"), "invalid_arguments", /does not exist/);
});

Deno.test("the operator binds roots; default serves paths that name none", () => {
  using project = workspace();
  const unbound = project.tool('type = "path", root = "data"');
  refuses(
    () => buildCommand(unbound, { p: "a" }),
    "unbound_root",
    /\[roots\] in toolclad.toml.*--root data=DIR/,
  );
  refuses(
    () => buildCommand(unbound, { p: "a" }, { roots: { data: project.path("nope") } }),
    "unbound_root",
    /not a folder/,
  );
  const roots = { ws: project.path("ws-other"), default: project.path("ws/sub") };
  assert.equal(
    buildCommand(project.tool('type = "path", root = "ws"'), { p: "b" }, { roots }).argv[1],
    project.path("ws-other/b"),
  );
  assert.equal(buildCommand(project.tool('type = "path"'), { p: "b" }).argv[1], "b");
  for (const type of ["path", "credential_file"]) {
    assert.equal(
      buildCommand(project.tool(`type = "${type}"`), { p: "a.txt" }, { roots }).argv[1],
      project.path("ws/sub/a.txt"),
    );
  }
});

Deno.test("the secrets file cannot be named, even inside a root", () => {
  using project = workspace();
  using _env = withEnv({ TOOLCLAD_SECRETS_FILE: project.path("ws/sub/a.txt") });
  refuses(
    () => buildCommand(project.tool('type = "path", root = "ws"'), { p: "in/a.txt" }),
    "invalid_arguments",
    /secrets/,
  );
});

Deno.test("property: an accepted path is inside its root, with no link left in it", () => {
  using project = workspace();
  const manifest = project.tool('type = "path", root = "ws"');
  const part = fc.constantFrom(
    "in",
    "back",
    "out",
    "abs",
    "dangling",
    "later",
    "loop",
    "sneak",
    "sub",
    "up",
    "ws",
    "a.txt",
    "new",
    ".",
    "..",
    "",
  );
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 5 }), (parts) => {
      let place: string | undefined;
      try {
        place = buildCommand(manifest, { p: parts.join("/") }).argv[1];
      } catch (error) {
        return assert.ok(error instanceof ToolCladError);
      }
      if (place === undefined) return;
      accepted++;
      assert.ok(`${place}/`.startsWith(`${project.path("ws")}/`), place);
      for (let path = place; path !== project.dir; path = path.slice(0, path.lastIndexOf("/"))) {
        assert.throws(() => Deno.readLinkSync(path));
      }
    }),
    { seed: 4, numRuns: 1500 },
  );
  assert.ok(accepted > 200);
});
