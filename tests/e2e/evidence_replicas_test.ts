import assert from "node:assert/strict";
import { hostname } from "node:os";
import { cli } from "../support/cli.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { tempProject } from "../support/project.ts";
import { manifest, WORD } from "./serve_fixture.ts";

testWithPostgres([], "the evidence commands cover all replicas", async ({ step }) => {
  await using postgres = await startPostgres();
  const files = {
    "tools/say.clad.toml": manifest("say", ["echo", "{word}"], { args: WORD }),
    "toolclad.toml": '[state]\npostgres = "{_secret:state_url}"\n',
  };
  using one = tempProject(files), two = tempProject(files), auditor = tempProject(files);
  const env = { TOOLCLAD_SECRET_STATE_URL: postgres.url };
  const say = (project, word: string) =>
    cli(project, ["run", "say", "--arg", `word=${word}`], { env });
  const evidence = (project, ...args: string[]) => cli(project, ["evidence", ...args], { env });
  let chains;

  await step("run copies its records, and a machine without them reads them", async () => {
    const first = await say(one, "first");
    assert.deepEqual([first.code, first.stderr], [0, ""]);
    assert.equal((await cli(two, ["run", "unknown"], { env })).code, 1);
    const listed = await evidence(auditor, "list");
    assert.match(listed.stdout, /REPLICA\n.* success .* say .*\n.* refused .* unknown /);
    const shown = await evidence(auditor, "show", first.json.scan_id);
    assert.ok(shown.stdout.includes(`scan.txt in ${one.evidence} on ${hostname()}`), shown.stdout);
    const here = await evidence(one, "show", first.json.scan_id, "--json");
    assert.equal(Deno.readTextFileSync(here.json.output_file), "first\n");
  });

  await step("while the database is away, run warns, and the files can be read", async () => {
    await postgres.stop();
    const second = await say(one, "second");
    assert.equal(second.json.status, "success");
    assert.match(second.stderr, /^warning: the ledger's newest records may not be in the .*\n$/);
    const refused = await evidence(one, "verify");
    assert.equal(refused.code, 1);
    assert.match(refused.stderr, /cannot be used: .*name its folder/);
    assert.match((await evidence(one, "verify", one.evidence)).stdout, /^OK: 4 records/);
    await postgres.start();
  });

  await step("the next run catches up, and each chain has a head to save", async () => {
    await say(one, "third");
    const { json } = await evidence(auditor, "verify", "--json");
    chains = json.chains;
    assert.deepEqual([json.ok, json.records, chains.map(({ dir }) => dir)], [true, 7, [
      one.evidence,
      two.evidence,
    ]]);
    const again = await evidence(one, "verify", ...chains.flatMap(({ head }) => ["--head", head]));
    assert.match(again.stdout, /^OK: 7 records and 3 outputs verify in 2 chains\n/);
    const unnamed = await evidence(auditor, "verify", "--head", chains[0].head.slice(17));
    assert.match(unnamed.stderr, /must name its chain/);
  });

  await step("a fault fails verify, unless its chain is named with --ignore", async () => {
    await postgres.sql("DELETE FROM toolclad.ledger_records WHERE seq = 6");
    const { code, stdout } = await evidence(auditor, "verify");
    assert.equal(code, 1);
    assert.match(stdout, new RegExp(`^FAILED: chain ${chains[0].chain} of .*: its copy was cut`));
    assert.match((await evidence(auditor, "list")).stderr, /does not verify: .* was cut/);
    const ignored = await evidence(auditor, "verify", "--ignore", chains[0].chain);
    assert.match(ignored.stdout, /^OK: 1 record .* in 1 chain\nignored: .* was cut/);
    assert.equal((await evidence(auditor, "verify", "--ignore", "web-1")).code, 2);
  });

  await step("prune empties the database of what is old", async () => {
    const { json } = await evidence(one, "prune", "--older-than", "0s", "--json");
    assert.deepEqual([json.pruned.calls, json.chains[0].chain], [3, chains[1].chain]);
    assert.equal((await evidence(auditor, "list", "--json")).json.total, 0);
    const { code, stdout } = await evidence(auditor, "verify");
    assert.equal(code, 0);
    assert.match(stdout, /pruned: at .* 3 calls[^]*pruned as a whole/);
  });
});
