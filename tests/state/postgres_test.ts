import assert from "node:assert/strict";
import { deferred } from "../../src/core/async.ts";
import { concatBytes } from "../../src/core/encoding.ts";
import { ToolCladError } from "../../src/core/errors.ts";
import { sourceOf } from "../../src/output/encoded.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { eventually } from "../support/project.ts";
import { replicasOf } from "./replicas.ts";

const HOUR = { count: 100, lifetimeMs: 3_600_000 };
const LONG_MS = 60_000;
const patient = { signal: undefined, onWait() {} };
const aborted = (signal) => eventually(() => signal.aborted, "the signal");

Deno.test("toolclad.toml takes a secret's name or a URL, and never a password", () => {
  const parse = (value) =>
    parseConfig({ file: "toolclad.toml", text: `[state]\npostgres = "${value}"` });
  for (const good of ["{_secret:url}", "postgres://db/x", "postgresql://me@db:5432/x"]) parse(good);
  for (const bad of ["", "db", "postgres://me:pw@db/x", "postgres://db/x?password=pw"]) {
    assert.throws(
      () => parse(bad),
      /must name a secret, or be a postgres:\/\/ URL with no password/,
    );
  }
  assert.throws(() => parse("postgres://me:{_secret:pw}@db/x"), /to the whole URL/);
});

testWithPostgres([], "replicas on PostgreSQL", async (t) => {
  await using postgres = await startPostgres();

  await t.step("that start together make the schema once, and refuse a later one", async () => {
    const { url, sql } = await postgres.newDatabase();
    await using all = await replicasOf(url, 6);
    assert.deepEqual(all.map((state) => state.fault()), Array(6).fill(undefined));
    assert.equal(await sql("select version from toolclad.schema_version"), "1");
    assert.equal((await all[0].fleet.others()).length, 5);
    await sql("update toolclad.schema_version set version = 2");
    await assert.rejects(replicasOf(url, 1), /schema version 2.*upgrade toolclad/);
  });

  await t.step("do not start with a login, database or URL that cannot work", async () => {
    const { url, password, database } = postgres;
    for (
      const [wrong, message] of [
        [url.replace(password, "guessed-wrong"), /password authentication failed/],
        [url.replace(database, "none"), /database "none" does not exist/],
        ["postgres://me:guessed/wrong@127.0.0.1/x", /is not a URL such as/],
      ]
    ) {
      const error = await replicasOf(wrong, 1).catch((thrown) => thrown);
      assert.match(error.message, message);
      assert.doesNotMatch(error.message, /guessed/);
    }
  });

  await using trio = await replicasOf(postgres.url, 3);
  const [a, b, c] = trio;

  await t.step("share places under several limits at once", async () => {
    const limits = new Map([["group", 3], ["caller", 2]]);
    let [running, most] = [0, 0];
    const full = deferred();
    await Promise.all(Array.from({ length: 12 }, async (_, n) => {
      const lease = await trio[n % 3].fleet.occupy(limits, patient);
      most = Math.max(most, ++running);
      if (running === 2) full.resolve();
      await full.promise;
      running--;
      await lease.release();
    }));
    assert.equal(most, 2);
  });

  await t.step("pass bytes on whole", async () => {
    const bytes = Uint8Array.from({ length: 2 * 1024 * 1024 + 3 }, (_, n) => n % 251);
    await a.fleet.blobs("blob", HOUR).putWith("ann", "key", "about", sourceOf(bytes));
    const theirs = b.fleet.blobs("blob", HOUR);
    assert.equal(await theirs.get("ann", "key"), "about");
    assert.deepEqual(concatBytes(await Array.fromAsync(theirs.read("ann", "key"))), bytes);
    assert.deepEqual(await Array.fromAsync(theirs.read("bob", "key")), []);
  });

  await t.step(
    "count calls while more large results are written than there are connections",
    async () => {
      const { database } = c.fleet;
      const [blobs, bytes] = [
        a.fleet.blobs("held", HOUR),
        sourceOf(new Uint8Array(1024 * 1024 + 1)),
      ];
      const { written } = await database.transaction(async (tx) => {
        await tx.query("lock toolclad.blocks");
        const written = Array.from({ length: 9 }, (_, n) => blobs.putWith("ann", `${n}`, n, bytes));
        await eventually(() => postgres.sql("select 1 from pg_locks where not granted"));
        await a.countCall(new Map([["meanwhile", 1]]));
        return { written };
      });
      await Promise.all(written);
      assert.equal(
        await postgres.sql("select count(*) from toolclad.records where kind = 'held'"),
        "9",
      );
    },
  );

  await t.step("ask each other, and the database sees none of it", async () => {
    await postgres.sql(
      "create table seen (body bytea)",
      `create function copy_body() returns trigger language plpgsql
       as 'begin insert into public.seen values (new.body); return new; end'`,
      "create trigger spy before insert on toolclad.messages for each row execute function copy_body()",
    );
    const asking = a.fleet.topic("echo", assert.fail);
    b.fleet.topic("echo", (text, { replica }) => {
      if (text === "") throw new ToolCladError("not_found", "nothing");
      return [text, replica];
    });
    const text = "hunter2 ".repeat(5000);
    assert.deepEqual(await asking.ask(b.fleet.id, text, LONG_MS), { answer: [text, a.fleet.id] });
    await assert.rejects(asking.ask(b.fleet.id, "", LONG_MS), { code: "not_found" });
    await assert.rejects(asking.ask(c.fleet.id, "no such topic", LONG_MS), { code: "busy" });
    assert.deepEqual(await asking.ask("0", text, LONG_MS), { silent: "gone", delivered: false });
    const seen = "select count(*), max(position('hunter2' in body)) from seen";
    assert.equal(await postgres.sql(seen), "6|0");
  });

  await t.step("tell the one who answers when nobody waits any more", async () => {
    const [stop, heard] = [new AbortController(), deferred()];
    b.fleet.topic("slow", (_, { signal }) => (heard.resolve(signal), aborted(signal)));
    const asked = a.fleet.topic("slow", assert.fail).ask(b.fleet.id, 1, LONG_MS, stop.signal);
    const signal = await heard.promise;
    stop.abort();
    assert.deepEqual(await asked, { silent: "late", delivered: true });
    await aborted(signal);
  });

  await t.step("take back a question that a dead replica never got", async () => {
    await postgres.sql(
      `insert into toolclad.replicas select 'dead', public_key, now() from toolclad.replicas limit 1`,
    );
    const asked = a.fleet.topic("any", assert.fail).ask("dead", 1, LONG_MS);
    const waiting = "select 1 from toolclad.messages where recipient = 'dead'";
    await eventually(() => postgres.sql(waiting));
    await postgres.sql("update toolclad.replicas set seen_at = 'epoch' where id = 'dead'");
    assert.deepEqual(await asked, { silent: "gone", delivered: false });
  });

  await t.step("remove a backlog of expired records a part at a time", async () => {
    await postgres.sql(
      `create function refuse_much() returns trigger language plpgsql
       as 'begin assert (select coalesce(sum(bytes), 0) from swept) < 2e9; return null; end'`,
      `create trigger slow after delete on toolclad.records referencing old table as swept
       execute function refuse_much()`,
      `insert into toolclad.records
       select 'old', n, '', '', 1e9, 'epoch' from generate_series(1, 2) as n`,
    );
    const left = "select count(*) from toolclad.records where kind = 'old'";
    await eventually(async () => await postgres.sql(left) === "0");
  });

  await t.step("give up a lock whose row has gone to another", async () => {
    const lease = await a.lock("taken", patient);
    await postgres.sql("delete from toolclad.leases");
    await aborted(lease.lost);
    await lease.release();
  });

  await t.step("keep a lock and a count through a crash, and write what was due", async () => {
    const [lease, once] = [await a.lock("kept", patient), new Map([["once", 1]])];
    await a.countCall(once);
    const [mine, theirs] = [a, b].map((state) => state.records("due", HOUR));
    await postgres.stop("crash");
    await eventually(() => trio.every((state) => state.fault()));
    for (const refused of [b.countCall(once), b.lock("new", patient), theirs.get("ann", "key")]) {
      await assert.rejects(refused, { code: "guard_unavailable", message: /cannot be used/ });
    }
    await mine.put("ann", "key", "late");
    assert.equal(await mine.get("ann", "key"), "late");

    await postgres.start();
    await eventually(() => trio.every((state) => !state.fault()));
    await eventually(async () => await theirs.get("ann", "key") === "late");
    await assert.rejects(b.countCall(once), { code: "busy" });
    const waits = deferred();
    const next = b.lock("kept", { signal: undefined, onWait: waits.resolve });
    await waits.promise;
    assert.equal(lease.lost.aborted, false);
    await lease.release();
    await (await next).release();
  });

  await t.step("give up a lock in a long outage, and start during one", async () => {
    await using hasty = await replicasOf(postgres.url, 1, 1000);
    const lease = await hasty[0].lock("lost", patient);
    await postgres.stop();
    await using late = await replicasOf(postgres.url, 1);
    assert.match(late[0].fault().message, /ECONNREFUSED/);
    await aborted(lease.lost);
    assert.match(lease.lost.reason.message, /lost its lock/);
    await lease.release();
    await postgres.start();
    await (await eventually(() => late[0].lock("lost", patient).catch(() => false))).release();
  });
});
