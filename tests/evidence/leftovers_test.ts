import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { removeLeftovers } from "../../src/evidence/leftovers.ts";
import { markRawOutput } from "../../src/evidence/raw_output.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

/** A call of this process, whose mark is then made to look like another's. */
function marked(project, output_path: string, disguise: (fields: string[]) => unknown) {
  const file = project.write(`.evidence/${output_path}`, "secret");
  markRawOutput(project.evidence, "call", { output_path, lifetime_ms: 3_600_000 });
  const dir = `${project.evidence}/.running`;
  const [name] = readdirSync(dir);
  const fields = name.split("+");
  disguise(fields);
  const mark = `${dir}/${fields.join("+")}`;
  Deno.renameSync(`${dir}/${name}`, mark);
  return { file, mark };
}

const earlierProcess = (fields) => fields[3] = "1";

testWith(
  ["/proc/self/stat"],
  "a process id that has been used again keeps nothing alive",
  async () => {
    using project = tempProject({ ".evidence/shared/other": "x" });
    marked(project, "shared/scan-call.txt", earlierProcess);
    assert.equal(await removeLeftovers(project.evidence), 1);
    assert.deepEqual(readdirSync(project.evidence, { recursive: true }), [
      "shared",
      "shared/other",
    ]);
  },
);

Deno.test("a call in another container is left alone until it is past its deadline", async () => {
  using project = tempProject();
  const { file, mark } = marked(project, "call-tool/scan.txt", (fields) => fields[1] = "other");
  await removeLeftovers(project.evidence, true);
  assert.ok(existsSync(file));
  Deno.utimeSync(mark, 0, Date.now() / 1000 - 7200);
  await removeLeftovers(project.evidence, true);
  assert.deepEqual(readdirSync(project.evidence), []);
});

Deno.test("a mark cannot have the ledger, or anything outside the root, removed", async () => {
  for (const path of ["../call/kept", "ledger/call"]) {
    using project = tempProject();
    Deno.mkdirSync(project.evidence);
    const { file } = marked(project, path, earlierProcess);
    await removeLeftovers(project.evidence, true);
    assert.ok(existsSync(file));
  }
});
