import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { commandToml } from "../support/manifests.ts";
import { tempProject } from "../support/project.ts";

async function run(exec: string[], ...flags: string[]) {
  using project = tempProject({ "tools/probe.clad.toml": commandToml(exec) });
  return await cli(project, ["run", "probe", "--replies", ...flags]);
}

Deno.test("run --replies compact prints an answer whole, however long", async () => {
  const { code, stdout } = await run(["seq", "30000"], "compact");
  const [first, ...lines] = stdout.split("\n");
  assert.equal(code, 0);
  assert.match(first, /^\[[0-9a-f]{8}\] ok$/);
  assert.deepEqual(lines, [...Array.from({ length: 30000 }, (_, i) => `${i + 1}`), ""]);
});

Deno.test("run --replies compact sends no escape sequence to the terminal", async () => {
  const { stdout } = await run(["printf", "a\\033[2Jb"], "compact");
  assert.match(stdout, /\na\S+\[2Jb\n$/);
  assert.ok(!stdout.includes("\x1b"));
});

Deno.test("run --replies compact keeps the exit codes", async () => {
  const failed = await run(["false"], "compact");
  assert.equal(failed.code, 3);
  assert.match(failed.stdout, /\] error: .*code 1/);
  assert.equal((await run(["true"], "short")).code, 2);
  assert.equal((await run(["true"], "compact", "--json")).json.error.code, "usage");
});
