import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO, tempProject } from "../support/project.ts";
import { attempt, ECHO, output, RUN_ECHO } from "./staged.ts";

Deno.test("deno publish accepts the package, with no slow types", async () => {
  await output([Deno.execPath(), "publish", "--dry-run", "--allow-dirty"], { cwd: REPO });
});

Deno.test("the documented permissions are enough, and a missing one is named in one line", async () => {
  using project = tempProject({ "echo.clad.toml": ECHO });
  const page = Deno.readTextFileSync(join(REPO, "docs/reference/install.md"));
  const rows = [...page.matchAll(/^\| `(validate|schema|test)` +\| `(--allow[^`]+)`/gm)];
  assert.equal(rows.length, 3);
  for (const [, command, text] of rows) {
    const flags = text.replaceAll("'", "").split(" ");
    const args = command === "test" ? RUN_ECHO.slice(1) : ["echo.clad.toml"];
    const run = (granted: string[]) =>
      attempt(
        [
          Deno.execPath(),
          "run",
          "-q",
          "--no-prompt",
          ...granted,
          join(REPO, "cli.ts"),
          command,
          ...args,
        ],
        { cwd: project.dir },
      );
    const { code, stderr } = await run(flags);
    assert.deepEqual([code, stderr], [0, ""]);
    // The uid is asked for only where a file belongs to someone other than root.
    for (const flag of flags.filter((flag) => flag !== "--allow-sys=uid")) {
      const { code, stdout, stderr } = await run(flags.filter((other) => other !== flag));
      assert.equal(code, 1, `${command} without ${flag}`);
      assert.match(stdout + stderr, new RegExp(`^[^\\n]*run again with ${flag.split("=")[0]}\\n$`));
    }
  }
});
