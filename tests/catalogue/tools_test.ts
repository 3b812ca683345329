import assert from "node:assert/strict";
import { join } from "node:path";
import { FROM_SOURCE, outputOf } from "../support/cli.ts";
import { findProgram } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";
import { startAs, testAsEachUser } from "../support/users.ts";
import { GROUPS, runGroup, testOf } from "./groups.ts";

for (const [name, group] of Object.entries(GROUPS)) {
  testOf(
    group,
    `the catalogue runs the real programs: ${name}`,
    (t) => runGroup(group, false, (tool, body) => t.step(tool, body)),
  );
}

const hasPostgres = () => Deno.stat("/usr/lib/postgresql").then(() => true, () => false);

// A group whose programs are missing has been reported above.
testAsEachUser(["bwrap"], "the catalogue passes the same tests in the sandbox", async (user) => {
  const withPostgres = await hasPostgres();
  const names = Object.keys(GROUPS).filter((name) =>
    GROUPS[name].programs.every(findProgram) &&
    (!GROUPS[name].programs.includes("psql") || withPostgres)
  );
  using project = tempProject();
  const deno = [Deno.execPath(), "run", "-A", ...FROM_SOURCE];
  const driver = join(REPO, "tests/catalogue/confined.ts");
  const { json } = await outputOf(startAs(user, project, [...deno, driver, ...names]));
  const cases = names.flatMap((n) => Object.keys(GROUPS[n].cases).map((tool) => `${n}: ${tool}`));
  const failed = cases.filter((name) => json[name] !== "passed");
  assert.deepEqual(failed, [], failed.map((name) => `${name}\n${json[name]}`).join("\n\n"));
});
