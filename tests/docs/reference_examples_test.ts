/** Runs the reference's examples as they are written, and compares them with what the pages show. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { cliEnv, outputOf } from "../support/cli.ts";
import { REPO, tempProject } from "../support/project.ts";
import { BLOCKS } from "./blocks.ts";

const blocksOn = (name: string) =>
  BLOCKS.filter(({ page }) => page === `docs/reference/${name}.md`);

/** The one block of a page that holds `text`. */
function block(name: string, text: string) {
  const found = blocksOn(name).filter(({ code }) => code.includes(text));
  assert.equal(found.length, 1, `blocks of ${name}.md with ${text}`);
  return found[0].code;
}

/** The files that these blocks name in their first lines. */
function filesOf(...codes: string[]) {
  return Object.fromEntries(codes.map((code) => [/^# (\S+)/m.exec(code)![1], code]));
}

Deno.test("the program on the compatibility page prints what the page shows", async () => {
  using project = tempProject(filesOf(block("compatibility", "# tools/count_to")));
  const source = block("compatibility", "await execute");
  const program = project.write("main.ts", source.replace('"toolclad"', `"${REPO}/mod.ts"`));
  const { stdout, stderr } = await outputOf(new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", join(REPO, "deno.json"), program],
    cwd: project.dir,
    env: cliEnv(project),
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.equal(stdout, block("compatibility", "refused: invalid"), stderr);
});
