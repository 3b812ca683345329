import assert from "node:assert/strict";
import { takeLocks } from "../../src/pipeline/lock.ts";
import { tempProject } from "../support/project.ts";

Deno.test("a lock is per host, and calls that name hosts in opposite orders both get their turn", async () => {
  using project = tempProject();
  const local = {
    operation: { tool: { lock: "apt" } },
    args: { values: {} },
    snapshot: { project: { config: { evidence: { dir: project.evidence } } } },
  };
  async function take(...hosts: string[]) {
    const parts = hosts.map((name) => ({ plan: { ...local, remote: { host: { name } } } }));
    const held = [];
    let waited = false;
    await takeLocks({ ...local, children: hosts[0] && { parts } }, {}, held, () => waited = true);
    return { waited, release: () => held.forEach((lease) => lease.release()) };
  }
  const apart = [await take(), await take("a"), await take("b")];
  assert.deepEqual(apart.map(({ waited }) => waited), [false, false, false]);
  const together = [take("a", "b"), take("b", "a")].map(async (taking) => {
    const { waited, release } = await taking;
    release();
    return waited;
  });
  for (const { release } of apart) release();
  assert.deepEqual(await Promise.all(together), [true, true]);
});
