import assert from "node:assert/strict";
import { buildCommand } from "../../mod.ts";
import { denier } from "../../src/core/args/deny.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { deniedPaths } from "../../src/project/denied.ts";
import { argsToml, commandTool, refuses } from "../support/manifests.ts";
import { tempProject } from "../support/project.ts";

const DENY = [".env", "**/*.key", "config/secrets/"];

function app() {
  const project = tempProject({
    "toolclad.toml": `[roots]\nall = "."\napp = { path = "app", deny = ${JSON.stringify(DENY)} }`,
    ...Object.fromEntries(
      [".env", ".env.example", "a/.env", "a/b/tls.key", "config/secrets/db", "config/a", "real"]
        .map((name) => [`app/${name}`, "x"]),
    ),
    "other/.env": "x",
  });
  Deno.symlinkSync(".env", project.path("app/link"));
  Deno.symlinkSync("config/secrets", project.path("app/folder"));
  Deno.symlinkSync("real", project.path("app/named.key"));
  Deno.symlinkSync("missing", project.path("app/dangling.key"));
  const place = (root: string, p: string, roots = {}) => {
    const args = argsToml({ p: `type = "path", root = "${root}", allow_absolute = true` });
    return buildCommand(commandTool(["cat", "{p}"], { args }, project.dir), { p }, { roots })
      .argv[1];
  };
  return { ...project, place, root: { name: "app", dir: project.path("app"), deny: DENY } };
}

Deno.test("a glob denies what the same line of a .gitignore would ignore, in any letter case", () => {
  const rows = {
    ".env": [[".env", "a/b/.env", ".env/x", ".ENV"], [".env.example", "a.env", "xenv"]],
    "./.env": [[".env"], ["a/.env"]],
    "**/*.key": [["a.key", "a/b/.key", "a\nb/c.key"], ["a.keys", "akey"]],
    "a/*.pem": [["a/b.pem"], ["a/b/c.pem", "x/a/b.pem"]],
    "a/**/b": [["a/b", "a/x/y/b"], ["a/xb"]],
    "keys/**": [["keys", "keys/a/b"], ["a/keys/b"]],
    "keys/": [["keys", "a/keys/b"], ["keys2"]],
    "id_[a-c]?": [["id_a1"], ["id_d1", "id_a/"]],
    "[!x]+(é).txt": [["a+(é).txt", "a+(e\u0301).txt"], ["x+(é).txt", "aé.txt"]],
  };
  for (const [glob, [denied, passed]] of Object.entries(rows)) {
    assert.deepEqual([...denied, ...passed].filter(denier([glob])), denied, glob);
  }
});

Deno.test("a glob that would match nothing is an error", () => {
  for (const glob of ["/srv/.env", "", "../a", "*.{key,pem}", "!a", "a\\b", "[z-a]"]) {
    const text = `roots.app = { path = ".", deny = [${JSON.stringify(glob)}] }`;
    refuses(() => parseConfig({ text }), "invalid_config", /invalid glob/);
  }
  const misspelt = 'roots.app = { path = ".", denny = [] }';
  refuses(() => parseConfig({ text: misspelt }), "invalid_config", /did you mean 'deny'/);
});

Deno.test("no argument names a denied file, by a link or through another root", () => {
  using project = app();
  const { place, path } = project;
  const denied = [".env", "./a//.env", "a/b/tls.key", "new.key", "config/secrets/", "link"];
  for (const name of [...denied, "folder/db", "named.key", path("app/.env")]) {
    refuses(() => place("app", name), "invalid_arguments", /is denied by '.*' in the root 'app'/);
  }
  refuses(() => place("all", "app/link"), "invalid_arguments", /denied by '\.env'/);
  refuses(() => place("app", ".env", { app: path("other") }), "invalid_arguments", /denied/);
  for (const name of [".env.example", "config/a", "config", "."]) {
    assert.equal(place("app", name), path("app", name));
  }
  assert.equal(place("all", "other/.env"), path("other/.env"));
});

Deno.test("the denied paths of a root are listed for a sandbox, within bounds", () => {
  using project = app();
  const { root, path } = project;
  const listed = (...visible: string[]) =>
    deniedPaths([root], visible.map((dir) => path(dir))).map((p) => p.slice(root.dir.length))
      .sort();
  const all = ["/.env", "/a/.env", "/a/b/tls.key", "/config/secrets", "/real"];
  assert.deepEqual([listed("app"), listed(".")], [all, all]);
  assert.deepEqual(listed("app/a/b", "app/config/secrets"), ["/a/b/tls.key", "/config/secrets"]);
  assert.deepEqual(listed("other"), []);
  const within = (bounds, deny = DENY) => () =>
    deniedPaths([{ ...root, deny }], [root.dir], bounds);
  refuses(within({ entries: 5, matches: 9 }), "guard_unavailable", /over 5 entries/);
  refuses(within({ entries: 99, matches: 2 }), "guard_unavailable", /over 2 matches/);
  assert.deepEqual(within({ entries: 9, matches: 9 }, ["./.env"])(), [path("app/.env")]);
});
