/** Projects hold copies of the manifests of version 0.1.0, which must go on working. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/project.ts";
import { manifestsIn, withVariant } from "./bench.ts";
import { EVERYDAY, runGroup, testOf } from "./groups.ts";

const manifests = join(REPO, "tests/catalogue/released");

Deno.test("every released manifest is run", () => {
  const tested = Object.values(EVERYDAY).flatMap(({ cases }) => Object.keys(cases));
  assert.equal(manifestsIn(manifests).length, 32);
  assert.deepEqual(manifestsIn(manifests).filter((name) => !tested.includes(name)), []);
});

for (const [name, group] of Object.entries(EVERYDAY)) {
  testOf(group, `the released manifests still load and run: ${name}`, async (t) => {
    using _released = withVariant({ manifests });
    await runGroup(group, false, (tool, body) => t.step(tool, body));
  });
}
