import assert from "node:assert/strict";
import { join } from "node:path";
import { outputOf } from "./support/cli.ts";
import { commandToml } from "./support/manifests.ts";
import { REPO, tempProject } from "./support/project.ts";

Deno.test("scripts/toolclad runs a tool in a fresh clone, and installs only what that loads", async () => {
  using clone = tempProject({ "echo.clad.toml": commandToml(["echo", "hello"]) });
  const files = ["scripts", "cli.ts", "deno.json", "deno.lock", "package.json", "src"];
  const args = ["-R", ...files.map((name) => join(REPO, name)), clone.dir];
  assert.ok(new Deno.Command("cp", { args }).outputSync().success);
  // In place of npx: this Deno, held to the packages in its cache.
  const npx = `#!/bin/sh\nshift 3\nexec '${Deno.execPath()}' run --cached-only "$@"\n`;
  clone.write("bin/npx", npx, 0o755);
  const { json } = await outputOf(new Deno.Command(clone.path("scripts/toolclad"), {
    args: ["run", "echo.clad.toml"],
    cwd: clone.dir,
    env: { PATH: `${clone.path("bin")}:/usr/bin:/bin`, TOOLCLAD_EVIDENCE_DIR: clone.evidence },
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.equal(json.results.raw_output, "hello\n");
  const installed = [...Deno.readDirSync(clone.path("node_modules/.deno"))]
    .map(({ name }) => name).filter((name) => /@\d/.test(name));
  assert.ok(installed.length <= 10, installed.join(" "));
});
