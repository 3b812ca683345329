import assert from "node:assert/strict";
import { SystemError } from "../../src/platform/interface.ts";
import { findProgram, searchPath } from "../../src/process/program.ts";
import { spawnError } from "../../src/process/spawn_error.ts";
import { tempProject } from "../support/project.ts";
import { run } from "./support.ts";

Deno.test("a missing program is named, with the PATH that was searched", async () => {
  using project = tempProject();
  await assert.rejects(
    run(project, ["no-such-program"], { extraPath: ["/opt/x"] }),
    ({ code, message }) =>
      code === "program_not_found" && message.includes("'no-such-program'") &&
      message.includes(searchPath(["/opt/x"])),
  );
});

Deno.test("a program that cannot be run says why", async () => {
  using project = tempProject({ "bin/plain": "#!/bin/sh\n" });
  project.write("bin/orphan", "#!/no/such/interpreter\n", 0o755);
  const code = "program_not_found";
  await assert.rejects(run(project, ["bin/plain"]), { code, message: /chmod \+x/ });
  await assert.rejects(run(project, ["bin/absent"]), { code, message: /does not exist/ });
  await assert.rejects(run(project, ["bin/orphan"]), { code, message: /interpreter/ });
});

Deno.test("the operator's folders add programs but shadow none", () => {
  using project = tempProject();
  const own = project.write("bin/own", "", 0o755);
  const shadow = project.write("bin/sh", "", 0o755);
  const places = { projectRoot: project.dir, extraPath: [project.path("bin")] };
  assert.equal(findProgram("own", places), own);
  assert.equal(findProgram("./bin/sh", places), shadow);
  assert.match(findProgram("sh", places)!, /^(\/usr)?\/bin\/sh$/);
  assert.equal(findProgram("own", { ...places, extraPath: [] }), undefined);
  Deno.removeSync(own);
  assert.equal(findProgram("own", places), undefined);
});

Deno.test("arguments that the system cannot pass are refused without being shown", async () => {
  using project = tempProject();
  const code = "invalid_arguments";
  await assert.rejects(run(project, ["echo", "x".repeat(3_000_000)]), { code, message: /longer/ });
  await assert.rejects(run(project, ["echo"], { env: { KEY: "secret\0" } }), {
    code,
    message: "cannot start 'echo': an argument or a variable holds a NUL byte",
  });
});

Deno.test("running out of files is `busy`, with the cure", () => {
  const error = spawnError("jq", new SystemError("EMFILE", "too many open files"));
  assert.equal(error.code, "busy");
  assert.match(error.message, /'jq'.*ulimit -n/);
});
