import { memoryState } from "../../src/state/memory/state.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { tempProject } from "../support/project.ts";
import { CASES } from "./contract.ts";
import { replicasOf } from "./replicas.ts";

Deno.test("state in memory", async (t) => {
  for (const [name, body] of Object.entries(CASES)) {
    using project = tempProject();
    const state = memoryState(() => project.path("evidence"));
    const records = (bounds) => Array(2).fill(state.records("test", bounds));
    await t.step(name, () => body([state, state], records));
  }
});

testWithPostgres([], "state in PostgreSQL", async (t) => {
  // A server's own default must not matter.
  await using postgres = await startPostgres({ default_transaction_isolation: "repeatable read" });
  await using both = await replicasOf(postgres.url, 2);
  let kinds = 0;
  const records = (bounds) => (kinds++, both.map((state) => state.records(`k${kinds}`, bounds)));
  for (const [name, body] of Object.entries(CASES)) await t.step(name, () => body(both, records));
});
