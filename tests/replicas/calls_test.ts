import assert from "node:assert/strict";
import { gone } from "../e2e/serve_fixture.ts";
import { APPROVE, CLIENTS, DECLINE } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { startFleet, testWithFleet } from "./fleet.ts";
import { LOCKED, RATED, TERMINAL, TERMINAL_NEEDS } from "./tools.ts";

const LIMITS = `[serve.calls_per_minute]
rated = 4
[serve.limits.callers.alice]
calls_per_minute = 2
[serve.limits.callers.bob]
max_concurrent = 1
`;

const look = (mcp, { data: { job_handle } }) =>
  mcp.call("toolclad_wait_job", { job_handle, seconds: 0 });
const cancel = (mcp, { data: { job_handle } }) => mcp.call("toolclad_cancel_job", { job_handle });

testWithFleet(TERMINAL_NEEDS, "three replicas act as one", async (t) => {
  await using fleet = await startFleet({
    files: { ...LOCKED, ...RATED, ...TERMINAL },
    config: LIMITS,
  });
  const { project, replicas, nginx } = fleet;
  const all = await fleet.connectToEach();
  const [first, second, third] = all;
  const outsider = await fleet.connect(replicas[1], { caller: "outsider" });
  const run = (mcp, tool, args) => mcp.call(tool, args).then(mcp.finish);

  await t.step("a job is watched and awaited on replicas that did not start it", async () => {
    const job = await first.call("hold", { word: "awaited" });
    await eventually(
      async () => (await look(second, job)).data.output_so_far?.stdout === "holding awaited\n",
      "the job's output so far",
    );
    assert.match((await look(outsider, job)).text, /^Refused \(not_found\)/);
    const waiting = third.finish(job);
    project.release("awaited");
    const { data } = await waiting;
    assert.equal(data.results.raw_output, "holding awaited\nreleased\n");
    for (const mcp of all) assert.deepEqual((await look(mcp, job)).data, data);
  });

  await t.step("a job is cancelled from another replica, by its own caller only", async () => {
    const job = await first.call("hold", { word: "cancelled" });
    const pid = await project.holding("cancelled");
    assert.match((await cancel(outsider, job)).text, /^Refused \(not_found\)/);
    assert.equal((await look(first, job)).data.status, "running");
    const cancelled = await cancel(third, job);
    assert.ok(cancelled.isError);
    assert.match(cancelled.text, /cancelled/);
    await gone(pid);
  });

  await t.step("a large result is read on any replica, by its own caller only", async () => {
    const { result_handle } = (await run(first, "count", { to: 50_000 })).data;
    const read = (mcp, args) => mcp.call("toolclad_read_result", { result_handle, ...args });
    assert.equal((await read(second, { offset: 2, length: 4 })).data.text, "2\n3\n");
    assert.equal((await read(third, { search: "49999" })).data.matches[0].line, 49_999);
    assert.match((await read(outsider, {})).text, /^Refused \(not_found\)/);
  });

  for (const client of CLIENTS) {
    await t.step(`through nginx, the ${client} client is prompted and follows a job`, async () => {
      let answer: () => unknown = APPROVE;
      const mcp = await fleet.connect(nginx, { client, onElicit: () => answer() });
      const before = project.marks();
      const words = [1, 2, 3].map((n) => `${client}-${n}`);
      for (const word of words) {
        assert.equal((await run(mcp, "mark", { word })).data?.status, "success");
      }
      answer = DECLINE;
      assert.ok((await run(mcp, "mark", { word: "declined" })).isError);
      assert.equal(mcp.prompts.length, 4);
      assert.deepEqual(project.marks(), [...before, ...words]);

      const job = await mcp.call("hold", { word: client });
      for (const _ of replicas) assert.equal((await look(mcp, job)).data.tool, "hold");
      project.release(client);
      assert.equal((await mcp.finish(job)).data.status, "success");
    });
  }

  await t.step("a tool's rate counts the calls at all replicas, even at once", async () => {
    const replies = await Promise.all(
      [...all, ...all, ...all].map((mcp) => run(mcp, "rated", { word: "a" })),
    );
    const refused = replies.filter(({ isError }) => isError);
    assert.equal(refused.length, 5);
    for (const { text } of refused) assert.match(text, /^Refused \(busy\)/);
  });

  await t.step("a caller's rate counts its calls at all replicas", async () => {
    const refused = [];
    for (const alice of await fleet.connectToEach({ caller: "alice" })) {
      refused.push(/^Refused \(busy\)/.test((await run(alice, "echo", { word: "a" })).text));
    }
    assert.deepEqual(refused, [false, false, true]);
  });

  async function assertTakesTurns([here, there], tool: string) {
    const [one, two] = [`${tool}-one`, `${tool}-two`];
    const holder = await here.call(tool, { word: one });
    await project.holding(one);
    const waiter = await there.call(tool, { word: two });
    assert.equal(waiter.data.status, "queued");
    assert.equal((await look(here, waiter)).data.status, "queued");
    project.release(one);
    await project.holding(two);
    project.release(two);
    for (const job of [holder, waiter]) {
      assert.equal((await here.finish(job)).data.status, "success");
    }
  }
  await t.step("a lock holds between replicas", () => assertTakesTurns(all, "locked"));
  await t.step("a caller's max_concurrent holds between replicas", async () => {
    await assertTakesTurns(await fleet.connectToEach({ caller: "bob" }), "hold");
  });

  await t.step("a terminal is reached from every replica, by its own caller only", async () => {
    const sql = async (mcp, command) => {
      const { data, text } = await run(mcp, "db__sql", { command });
      assert.equal(data?.status, "success", text);
      return data.results.output;
    };
    await sql(first, "CREATE TABLE kept AS SELECT 41 AS n;");
    await sql(second, "UPDATE kept SET n = n + 1;");
    assert.equal(await sql(third, "SELECT n FROM kept;"), "42\n");
    assert.match(await sql(outsider, "SELECT n FROM kept;"), /no such table/);
  });

  await t.step("doctor checks the connection and the schema", async () => {
    const { stdout } = await fleet.cli("doctor");
    assert.match(stdout, /PostgreSQL.*schema/s);
    assert.ok(!stdout.includes(fleet.postgres.password));
  });

  assert.deepEqual(fleet.logs("internal_error"), []);
});
