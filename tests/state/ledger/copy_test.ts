import assert from "node:assert/strict";
import { deferred } from "../../../src/core/async.ts";
import { findAnywhere, listEverywhere } from "../../../src/state/ledger/calls.ts";
import { Copier } from "../../../src/state/ledger/copier.ts";
import { startCopying } from "../../../src/state/ledger/copying.ts";
import { copyHealth } from "../../../src/state/ledger/health.ts";
import { intent, refusal } from "../../evidence/entries.ts";
import { laterMoment } from "../../evidence/support.ts";
import { startPostgres, testWithPostgres } from "../../support/postgres.ts";
import { eventually } from "../../support/project.ts";
import { fleetSteps } from "./support.ts";

testWithPostgres([], "replicas copy their ledgers", async (t) => {
  await using postgres = await startPostgres();
  const step = fleetSteps(t, postgres);

  await step("byte for byte, without stray lines", async ({ replica, auditor, database }) => {
    const one = replica();
    await one.append(intent("a", { text: "nul \0, 'quote', \\, é, 😀, \ud800, $1" }));
    one.addText(`${one.lines()[0]}\n{"torn`);
    await one.copied("b");
    const rows = await database.query("SELECT line FROM toolclad.ledger_records ORDER BY seq");
    assert.deepEqual(rows.map(({ line }) => line.toString()), one.lines().toSpliced(1, 2));
    assert.deepEqual(await auditor.faults(), []);
  });

  await step("and any machine lists and shows every call", async (fleet) => {
    const { replica, auditor, database } = fleet;
    const [one, two] = [replica(), replica()];
    for (const [on, id] of [[one, "a"], [two, "b"], [one, "c"]] as const) {
      await on.copied(id);
      await laterMoment();
    }
    await two.append(refusal("d"));
    assert.deepEqual(await auditor.listAll(), ["a", "b", "c"]);
    assert.deepEqual(await two.listAll(), ["a", "b", "c", "d"]);
    const { calls, total } = await listEverywhere(database, auditor.root, { limit: 2 });
    assert.deepEqual([calls.map(({ chain }) => chain), total], [[two.id(), one.id()], 3]);
    const found = await findAnywhere(database, two.root, "a");
    assert.deepEqual([found.call?.status, found.records.length], ["success", 2]);
    assert.ok(found.elsewhere?.startsWith(one.root));
    assert.equal((await findAnywhere(database, two.root, "d")).elsewhere, undefined);
    assert.match((await copyHealth(database, two.root)).warnings.join(), /newest 1 record;/);
  });

  await step("in batches, large records too", async ({ replica, auditor, database, rows }) => {
    const one = replica();
    for (let n = 0; n < 1200; n++) await one.append(refusal(`r${n}`));
    for (let n = 0; n < 3; n++) await one.append({ ...refusal("x"), message: "x".repeat(3e6) });
    let batches = 0;
    const query = (sql, values) => (batches += +/unnest/.test(sql), database.query(sql, values));
    const copier = new Copier({ query }, one.root, assert.fail);
    assert.equal(copier.backlog(), 1203);
    await copier.catchUp(false);
    await copier.catchUp(false);
    assert.deepEqual([await rows(), copier.backlog()], [1203, 0]);
    assert.ok(batches <= 6, `${batches} batches`);
    assert.deepEqual((await auditor.verifyAll()).map((c) => [c.records, c.fault]), [
      [1203, undefined],
    ]);
  });

  await step("once, when many start together and share folders", async (fleet) => {
    const replicas = [1, 2, 3, 4].map(() => fleet.replica());
    await Promise.all(replicas.flatMap((one, n) =>
      ["a", "b"].map(async (process) => {
        const copier = one.newCopier();
        for (let call = 0; call < 10; call++) {
          await one.call(`${n}${process}${call}`);
          await copier.catchUp(false);
        }
      })
    ));
    assert.deepEqual([await fleet.rows(), await fleet.auditor.faults()], [160, []]);
    assert.deepEqual(replicas.flatMap(({ notices }) => notices), []);
    const links = "SELECT count(*), count(DISTINCT previous) FROM toolclad.ledger_chains";
    assert.equal(await fleet.sql(links), "4|3");
  });

  await step("once, when the answer to a batch is lost", async ({ replica, database, rows }) => {
    const one = replica();
    let lose = true;
    const query = async (sql, values) => {
      const answer = await database.query(sql, values);
      if (lose && /unnest/.test(sql)) throw new Error("lost");
      return answer;
    };
    const copier = new Copier({ query }, one.root, assert.fail);
    await one.call("a");
    await assert.rejects(copier.catchUp(false), /lost/);
    lose = false;
    await one.call("b");
    await copier.catchUp(false);
    assert.deepEqual([await rows(), await one.faults()], [4, []]);
  });

  await step("after a crash, from where the copy ends", async ({ replica, auditor, sql }) => {
    const one = replica();
    await one.call("a");
    await one.copier.catchUp(false);
    await one.call("b");
    await sql("UPDATE toolclad.ledger_chains SET seen_at = now() - interval '2 minutes'");
    assert.match((await auditor.verifyAll())[0].warning!, /fell silent/);
    await one.newCopier().catchUp(true);
    assert.deepEqual(await auditor.listAll(), ["a", "b"]);
    assert.equal((await auditor.verifyAll())[0].warning, undefined);
  });

  await step("again, to a database restored from a backup", async ({ replica, sql, rows }) => {
    const one = replica();
    await one.copied("a", "b");
    const { hash } = JSON.parse(one.lines()[1]);
    await sql(
      "DELETE FROM toolclad.ledger_records WHERE seq > 2",
      `UPDATE toolclad.ledger_chains SET head_seq = 2, head_hash = '${hash}'`,
    );
    assert.deepEqual(await one.faults(), ["cut 3"]);
    await one.copied("c");
    assert.deepEqual([await rows(), await one.faults()], [6, []]);
    assert.deepEqual(one.notices, ["ledger_copy_restored"]);
  });

  await step("after an outage, which they report once", async ({ replica, database, rows }) => {
    const [one, events] = [replica(), [] as string[]];
    await one.call("a");
    const copying = startCopying(database, () => one.root, (event) => events.push(event));
    await eventually(() => copying.backlog() === 0);
    await postgres.stop("crash");
    await one.call("b");
    await eventually(() => events.length > 0);
    assert.equal(copying.backlog(), 2);
    await postgres.start();
    await eventually(() => copying.backlog() === 0);
    await one.call("c");
    await copying.close();
    assert.deepEqual([await rows(), events], [6, ["ledger_copy_failed"]]);
  });

  await step("to the end of a folder that a reload has left", async (fleet) => {
    const [one, two] = [fleet.replica(), fleet.replica()];
    let root = one.root;
    const copying = startCopying(fleet.database, () => root, assert.fail);
    await one.call("a");
    await two.call("b");
    root = two.root;
    await copying.close();
    assert.equal(await fleet.rows(), 4);
  });

  await step("but not under a note that a newer toolclad wrote", async (fleet) => {
    const [one, messages] = [fleet.replica(), [] as string[]];
    await one.call("a");
    one.write(".evidence/ledger/copy.json", '{"copy_version":2}');
    const copying = startCopying(
      fleet.database,
      () => one.root,
      (_, of) => messages.push(of.message),
    );
    await copying.close();
    assert.equal(copying.backlog(), NaN);
    assert.match(messages.join(), /copy.json.* must be JSON with copy_version 1/);
  });

  await step("and stop although the database is silent", async ({ replica }) => {
    const [one, events, never] = [replica(), [] as string[], deferred<never>()];
    await one.call("a");
    await startCopying({ query: () => never.promise }, () => one.root, (e) => events.push(e))
      .close();
    assert.deepEqual(events, ["ledger_copy_incomplete"]);
  });
});
