import assert from "node:assert/strict";
import { testWith } from "../support/needs.ts";
import { testWithPostgres } from "../support/postgres.ts";
import { REPO } from "../support/project.ts";

/** What a run that passed has printed. */
async function stress(...flags: string[]) {
  const args = ["task", "--quiet", "stress", ...flags];
  const output = await new Deno.Command(Deno.execPath(), { args, cwd: REPO }).output();
  const text = new TextDecoder().decode(output.stdout) + new TextDecoder().decode(output.stderr);
  assert.equal(output.code, 0, text);
  return text;
}

for (const runtime of ["deno", "node"]) {
  testWith(
    ["/proc/self/status"],
    `mixed calls through the server on ${runtime} leave nothing behind`,
    async () => {
      const text = await stress("--only", "mixed", "--calls", "400", "--runtime", runtime);
      assert.match(text, /^OK: 400 calls, [1-9]\d* reloads/m);
    },
  );
}

testWithPostgres(
  ["nginx", "flock"],
  "replicas keep their promises through a crash of PostgreSQL",
  async () => {
    assert.match(await stress("--replicas", "3", "--faults", "1"), /^OK: 3 replicas, 1 faults/m);
  },
);
