/** What a replica concludes when it cannot know what the database, or another replica, has done. */
import assert from "node:assert/strict";
import { deferred } from "../../src/core/async.ts";
import { Jobs } from "../../src/server/jobs/jobs.ts";
import { dataReply } from "../../src/server/results/replies.ts";
import { SharedResults } from "../../src/server/results/shared_results.ts";
import { createResultStore } from "../../src/server/results/stored_result.ts";
import { Database } from "../../src/state/postgres/database.ts";
import { DatabaseAway } from "../../src/state/postgres/driver.ts";
import { digestOf } from "../../src/state/postgres/names.ts";
import { postgresState } from "../../src/state/postgres/state.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { eventually } from "../support/project.ts";
import { replicasOf } from "./replicas.ts";

const LONG_MS = 60_000;
const ann = { principal: "ann", signal: new AbortController().signal, sendProgress: undefined };

/** Its slow beat makes the grace after an outage long. */
async function replicaOn(database: Database) {
  const timing = { beatMs: 4000, leaseMs: LONG_MS };
  const state = await postgresState(database, { join: true, timing });
  return { ...state, [Symbol.asyncDispose]: state.close };
}

testWithPostgres([], "a replica in doubt", async (t) => {
  await using postgres = await startPostgres();
  const connect = () => new Database(() => Promise.resolve(postgres.url));
  await using pair = await replicasOf(postgres.url, 2);
  const [a, b] = pair;

  await t.step("does not refuse a question that the database may have taken", async () => {
    const database = connect();
    const query = database.query.bind(database);
    await using unlucky = await replicaOn(database);
    database.query = async (sql, values) => {
      const rows = await query(sql, values);
      if (!sql.includes("insert into toolclad.messages")) return rows;
      database.query = query;
      throw new DatabaseAway("the answer was lost");
    };
    const heard = deferred();
    b.fleet.topic("act", heard.resolve);
    const silence = await unlucky.fleet.topic("act", assert.fail).ask(b.fleet.id, "go", LONG_MS);
    assert.deepEqual(silence, { silent: "late", delivered: true });
    assert.equal(await heard.promise, "go");
  });

  await t.step("does not take back another message that has its question's number", async () => {
    await postgres.sql(
      "insert into toolclad.replicas select 'mute', public_key, now() from toolclad.replicas limit 1",
    );
    const stop = new AbortController();
    const asked = a.fleet.topic("any", assert.fail).ask("mute", 1, LONG_MS, stop.signal);
    const replace = "update toolclad.messages set body = 'other' where recipient = 'mute'";
    await eventually(() => postgres.sql(`${replace} returning 1`));
    stop.abort();
    assert.deepEqual(await asked, { silent: "late", delivered: true });
  });

  await t.step("asks a job's own replica when the database has no record of it", async () => {
    const [here, there] = [a, b].map((state) => new Jobs(0, 4096, state));
    const end = deferred();
    const started = await here.start("slow", ann, (job) => (job.enter("running"), end.promise));
    const { job_handle } = started.structuredContent;
    await postgres.sql("delete from toolclad.records");
    assert.equal((await there.wait(job_handle, ann)).structuredContent.status, "running");
    await assert.rejects(there.wait(job_handle, { ...ann, principal: "bob" }), {
      code: "not_found",
    });
    await assert.rejects(there.wait(`0${job_handle}`, ann), /outcome is unknown/);
    await assert.rejects(there.wait("junk", ann), /may have expired$/);
    end.resolve(dataReply({ status: "success" }));
    await here.cancelAll();
  });

  await t.step("gives the others time to renew and write after an outage", async () => {
    await using back = await replicaOn(connect());
    const storage = { store: createResultStore(), owner: "ann", budget: 4096 };
    const fetchUnwritten = () => new SharedResults(back.fleet).fetch("unwritten", storage);
    await fetchUnwritten();
    await postgres.stop();
    await eventually(() => back.fault());
    const askAgain = { code: "busy", message: /database.*Do not repeat the call.*ask again/ };
    await assert.rejects(fetchUnwritten(), askAgain);
    await assert.rejects(new Jobs(0, 4096, back).cancel("0-0", ann), askAgain);
    await postgres.start();
    await eventually(() => !back.fault());
    await assert.rejects(fetchUnwritten(), askAgain);

    await postgres.sql(
      `insert into toolclad.leases values ('${digestOf("place", "ann")}', '', now())`,
    );
    const stop = new AbortController();
    const waiting = { signal: stop.signal, onWait: () => stop.abort(new Error("has to wait")) };
    await assert.rejects(back.fleet.occupy(new Map([["ann", 1]]), waiting), /has to wait/);
  });
});
