import assert from "node:assert/strict";
import { loadSignatureCheck } from "../../../src/evidence/signatures.ts";
import { findAnywhere } from "../../../src/state/ledger/calls.ts";
import { pruneEverywhere } from "../../../src/state/ledger/prune.ts";
import { laterMoment, rechain, rehash } from "../../evidence/support.ts";
import { startPostgres, testWithPostgres } from "../../support/postgres.ts";
import { fleetSteps } from "./support.ts";

const RECORDS = "toolclad.ledger_records";
const CHAINS = "toolclad.ledger_chains";
const bytes = (line: string) => `convert_to($line$${line}$line$, 'utf8')`;
const setLine = (seq: number, line: string) =>
  `UPDATE ${RECORDS} SET line = ${bytes(line)} WHERE seq = ${seq}`;
const forged = (line: string) => line.replace("echo", "evil");

const CHANGES: [string, (lines: string[]) => string, string][] = [
  ["an edited record", (lines) => setLine(3, forged(lines[2])), "edited 3"],
  ["one with a new hash", (lines) => setLine(3, rehash(forged(lines[2]))), "edited 3"],
  ["the last with a new hash", (lines) => setLine(6, rehash(forged(lines[5]))), "edited 6"],
  ["a line that is no record", () => setLine(1, "nonsense"), "edited 1"],
  ["a moved record", (lines) => setLine(3, lines[3]), "reordered 4"],
  ["a removed record", () => `DELETE FROM ${RECORDS} WHERE seq = 3`, "removed 3"],
  ["a removed start", () => `DELETE FROM ${RECORDS} WHERE seq < 3`, "removed 1"],
  ["a hidden start", () => `UPDATE ${CHAINS} SET pruned_through = 2`, "removed 1"],
  ["a cut tail", () => `DELETE FROM ${RECORDS} WHERE seq > 4`, "cut 5"],
  ["no records", () => `DELETE FROM ${RECORDS}`, "cut 1"],
  ["no chain", () => `DELETE FROM ${RECORDS}; DELETE FROM ${CHAINS}`, "missing 1"],
];

testWithPostgres([], "the chains of all replicas are verified and pruned", async (t) => {
  await using postgres = await startPostgres();
  const step = fleetSteps(t, postgres);

  await step("each change in the database is noticed, from anywhere", async (fleet) => {
    const one = fleet.replica();
    await one.copied("a", "b", "c");
    for (const [name, change, fault] of CHANGES) {
      await fleet.sql(change(one.lines()));
      assert.deepEqual([name, await fleet.auditor.faults()], [name, [fault]]);
      assert.deepEqual([name, await one.faults()], [name, [fault]]);
      // This is how the manual says to mend a copy.
      await fleet.sql(`DELETE FROM ${RECORDS}; DELETE FROM ${CHAINS}`);
      await one.copied();
      assert.deepEqual(await fleet.auditor.faults(), []);
    }
  });

  await step("so is an older chain that is missing", async ({ replica, auditor, sql }) => {
    const [one, two] = [replica(), replica()];
    await one.copied("a");
    await two.copied("b");
    await sql(`DELETE FROM ${CHAINS} WHERE id = '${one.id()}'`);
    assert.deepEqual((await auditor.verifyAll()).map(({ id, fault }) => [id, fault?.kind]), [
      [one.id(), "missing"],
      [two.id(), undefined],
    ]);
  });

  await step("a careful forgery needs the files, a head or a key", async (fleet) => {
    const keys = fleet.auditor.keys();
    const one = fleet.replica({ signing_key: keys.private });
    await one.copied("a", "b");
    const checkSignature = await loadSignatureCheck([keys.public]);
    const heads = (await one.verifyAll()).map(({ id, head }) => ({ ...head, chain: id }));
    assert.deepEqual(await fleet.auditor.faults({ checkSignature, heads }), []);
    const lines = one.lines();
    lines[2] = forged(lines[2]);
    rechain(lines);
    await fleet.sql(
      ...lines.map((line, at) => setLine(at + 1, line)),
      `UPDATE ${CHAINS} SET head_hash = '${JSON.parse(lines[3]).hash}'`,
    );
    assert.deepEqual(await fleet.auditor.faults(), []);
    assert.deepEqual(await fleet.auditor.faults({ checkSignature }), ["signature 3"]);
    assert.deepEqual(await fleet.auditor.faults({ heads }), ["head 4"]);
    assert.deepEqual(await one.faults(), ["cut 4"]);
    await fleet.sql(`DELETE FROM ${CHAINS}; UPDATE toolclad.ledger_newest SET id = NULL`);
    assert.deepEqual(await fleet.auditor.faults({ heads }), ["missing 1"]);
  });

  await step("a record or an output changed on disk is noticed there", async ({ replica }) => {
    const one = replica();
    await one.copied("a", "b");
    one.write(".evidence/b-echo/scan.txt", "other");
    assert.deepEqual(await one.faults(), ["output_edited 4"]);
    one.edit((lines) => lines[1] = forged(lines[1]));
    assert.deepEqual(await one.faults(), ["edited 2"]);
  });

  await step("a record damaged before it was copied leaves a gap", async (fleet) => {
    const one = fleet.replica();
    await one.call("a", "b");
    one.edit((lines) => lines[1] = forged(lines[1]));
    await one.copied("c");
    assert.deepEqual([await fleet.rows(), await fleet.auditor.faults()], [5, ["removed 2"]]);
  });

  await step("files that were cut go on as a new chain, and no call is lost", async (fleet) => {
    const { replica, auditor, database } = fleet;
    const one = replica();
    await one.copied("a", "b", "c");
    const first = one.id();
    one.edit((lines) => lines.splice(4));
    assert.deepEqual(await one.faults(), ["cut 5"]);
    await laterMoment();
    await one.call("d", "e");
    await Promise.all([one.copier.catchUp(true), one.newCopier().catchUp(true)]);
    assert.deepEqual((await auditor.verifyAll()).map(({ id, fault }) => [id, fault?.seq]), [
      [first, 5],
      [one.id(), undefined],
    ]);
    assert.deepEqual((await auditor.listAll()).sort(), ["a", "b", "c", "d", "e"]);
    assert.equal((await findAnywhere(database, auditor.root, "c")).call?.chain, first);
    assert.equal((await findAnywhere(database, one.root, "a")).elsewhere, undefined);
    assert.ok(one.notices.includes("ledger_cut"));
  });

  await step("a disk that is gone leaves its records", async ({ replica, auditor }) => {
    const one = replica();
    await one.copied("a");
    Deno.removeSync(one.root, { recursive: true });
    assert.deepEqual([await one.faults(), await auditor.faults()], [["missing 1"], []]);
    await one.copied("b");
    assert.deepEqual([await one.faults(), await auditor.listAll()], [[], ["a", "b"]]);
    assert.match((await auditor.verifyAll())[0].warning!, /files are gone/);
  });

  await step("the copy follows a prune, and the chain keeps its name", async (fleet) => {
    const one = fleet.replica();
    await one.copied("a", "b");
    const [id, before] = [one.id(), await laterMoment()];
    await one.call("c");
    await one.prune(before);
    assert.deepEqual(await one.faults(), []);
    await one.newCopier().catchUp(true);
    await one.copied("d");
    assert.deepEqual([one.id(), await fleet.rows(), one.notices], [id, 6, []]);
    const [{ fault, prunes }] = await fleet.auditor.verifyAll();
    assert.deepEqual([fault, prunes.length], [undefined, 1]);
    assert.deepEqual(await fleet.auditor.listAll(), ["c", "d"]);
  });

  await step("also a prune of records that it never had", async ({ replica, auditor }) => {
    const one = replica();
    await one.copied("a");
    await one.call("b");
    await one.prune(await laterMoment());
    assert.deepEqual(await one.faults(), []);
    await one.copied("c");
    assert.deepEqual([await auditor.faults(), await auditor.listAll()], [[], ["c"]]);
  });

  await step("a prune takes old chains, but no live or faulty one", async (fleet) => {
    const { replica, auditor, database, sql } = fleet;
    const [gone, live, faulty] = [replica(), replica(), replica()];
    await gone.copied("a");
    await faulty.copied("b");
    await live.call("c");
    await live.copier.catchUp(false);
    await sql(`DELETE FROM ${RECORDS} WHERE chain = '${faulty.id()}' AND seq = 1`);
    const warnings: string[] = [];
    const prune = async (before: Date, ...ignored: string[]) => {
      const options = { before, ignored, warn: (text) => warnings.push(text) };
      const { dropped } = await pruneEverywhere(database, auditor.root, {}, options);
      return dropped.map(({ id }) => id);
    };
    assert.deepEqual(await prune(new Date(Date.now() - 60_000)), []);
    assert.deepEqual(await prune(await laterMoment()), [gone.id()]);
    assert.match(warnings.join(), /would hide a fault/);
    assert.deepEqual(await prune(await laterMoment(), faulty.id()), [faulty.id()]);
    assert.deepEqual([await fleet.rows(), await auditor.faults(), await gone.faults()], [
      2,
      [],
      [],
    ]);
    const heads = [{ chain: gone.id(), seq: 1, hash: JSON.parse(gone.lines()[0]).hash }];
    assert.deepEqual(await auditor.faults({ heads }), ["head 1"]);

    await gone.copied("d");
    assert.deepEqual([await auditor.faults(), await auditor.listAll()], [[], ["a", "c", "d"]]);
  });
});
