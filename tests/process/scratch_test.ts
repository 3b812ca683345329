import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { makeScratch } from "../../src/process/scratch.ts";
import { outputOf } from "../support/cli.ts";
import { REPO, tempProject } from "../support/project.ts";
import { pathFor, startAs, testAsEachUser } from "../support/users.ts";
import { DENO_RUN } from "./support.ts";

Deno.test("a scratch folder is private and new", async () => {
  using project = tempProject();
  const scratch = makeScratch(project.dir, "id");
  assert.equal(scratch.dir, project.path("id-work"));
  assert.equal(Deno.statSync(scratch.dir).mode! & 0o777, 0o700);
  assert.throws(() => makeScratch(project.dir, "id"), { code: "evidence_unavailable" });
  await scratch.remove();
  await scratch.remove();
  assert.equal(existsSync(scratch.dir), false);
});

testAsEachUser([], "removal takes locked folders and follows no link", async (user) => {
  using project = tempProject({ "kept/file": "x" });
  const script = project.write(
    "script.ts",
    `import { makeScratch } from "${pathFor(user, `${REPO}/src/process/scratch.ts`)}";
    const scratch = makeScratch(Deno.cwd(), "id");
    Deno.mkdirSync("id-work/a/b", { recursive: true });
    Deno.symlinkSync("../../../kept", "id-work/a/b/link");
    for (const dir of ["id-work/a/b", "id-work/a", "id-work"]) Deno.chmodSync(dir, 0);
    await scratch.remove();`,
  );
  const result = await outputOf(startAs(user, project, [...DENO_RUN, script]));
  assert.equal(result.code, 0, result.stderr);
  assert.deepEqual(["id-work", "kept/file"].map((n) => existsSync(project.path(n))), [false, true]);
});
