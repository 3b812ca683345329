import assert from "node:assert/strict";
import { gone } from "../e2e/serve_fixture.ts";
import { teamConfig } from "../e2e/team_fixture.ts";
import { eventually, isAlive } from "../support/project.ts";
import { startFleet, testWithFleet } from "./fleet.ts";
import { LOCKED, RATED, TERMINAL, TERMINAL_NEEDS } from "./tools.ts";

const run = (mcp, tool, args) => mcp.call(tool, args).then(mcp.finish);

async function probe({ url }, path: string) {
  const response = await fetch(new URL(path, url));
  await response.body?.cancel();
  return response.status;
}

/** Waits until each call is listed on a machine that has no replica's files, and then verifies. */
async function assertRecorded(fleet, scanIds: string[]) {
  await eventually(async () => {
    const { stdout } = await fleet.cli("evidence", "list", "--json");
    return scanIds.every((id) => stdout.includes(id));
  }, "every call to reach the database");
  const { code, stdout, stderr } = await fleet.cli("evidence", "verify");
  assert.equal(code, 0, stdout + stderr);
}

testWithFleet(TERMINAL_NEEDS, "replicas outlast the database and each other", async (t) => {
  await using fleet = await startFleet({
    files: { ...LOCKED, ...RATED, ...TERMINAL },
    config: `${teamConfig()}[serve.calls_per_minute]\nrated = 100\n`,
  });
  const { project, postgres, replicas, nginx } = fleet;
  const all = await fleet.connectToEach();
  const [first, second, third] = all;
  const allAnswer = (status: number) =>
    eventually(async () => {
      const statuses = await Promise.all(replicas.map((replica) => probe(replica, "/readyz")));
      return statuses.every((each) => each === status);
    }, `/readyz to answer ${status}`);

  await t.step("an outage refuses what it must, and all recovers by itself", async () => {
    const session = await fleet.connect(nginx, { client: "2025" });
    const locked = await first.call("locked", { word: "loses" });
    const plain = await first.call("hold", { word: "outlasts" });
    const holder = await project.holding("loses");
    await project.holding("outlasts");

    await postgres.stop("crash");
    await allAnswer(503);
    await gone(holder);
    for (const replica of replicas) assert.equal(await probe(replica, "/healthz"), 200);
    for (const tool of ["rated", "locked", "mark"]) {
      const { text } = await run(second, tool, { word: "refused" });
      assert.match(text, /^Refused .*(database|PostgreSQL)/, tool);
      assert.ok(!text.includes(postgres.password));
    }
    const during = await Promise.all(all.map((mcp) => run(mcp, "echo", { word: "during" })));
    assert.deepEqual(during.map(({ data }) => data?.status), Array(3).fill("success"));
    project.release("outlasts");

    await postgres.start();
    await allAnswer(200);
    assert.equal((await third.finish(plain)).data?.status, "success");
    const lost = await third.finish(locked);
    assert.ok(lost.isError);
    assert.match(lost.text, /lost/);
    project.release("after");
    for (const tool of ["rated", "locked", "echo"]) {
      assert.equal((await run(session, tool, { word: "after" })).data?.status, "success", tool);
    }
    await assertRecorded(fleet, during.map(({ data }) => data.scan_id));
    for (const { stderr } of replicas) assert.ok(!stderr().includes(postgres.password));
  });

  await t.step("a killed replica frees its lock, and its callers are told", async () => {
    await run(first, "db__sql", { command: "CREATE TABLE kept (n);" });
    const { result_handle, scan_id } = (await run(first, "count", { to: 50_000 })).data;
    await assertRecorded(fleet, [scan_id]);
    const session = await fleet.connect(nginx, { client: "2025" });
    const job = await first.call("locked", { word: "killed" });
    const tool = await project.holding("killed");
    const waiter = await second.call("locked", { word: "next" });
    assert.equal(waiter.data.status, "queued");

    Deno.kill(replicas[0].pid, "SIGKILL");
    // `eventually` waits 30 seconds, which is what the documentation promises.
    const unknown = await eventually(async () => {
      const reply = await third.call("toolclad_wait_job", { job_handle: job.data.job_handle });
      return reply.isError && reply;
    }, "the job to end");
    assert.match(unknown.text, /unknown/);
    assert.ok(!isAlive(tool), "the tool has outlived its lock");
    project.release("next");
    assert.equal((await third.finish(waiter)).data?.status, "success");

    const read = await second.call("toolclad_read_result", { result_handle, length: 2 });
    assert.equal(read.data?.text, "1\n", read.text);
    const terminal = await run(second, "db__sql", { command: "SELECT n FROM kept;" });
    assert.ok(terminal.isError);
    assert.match(terminal.text, /gone/);
    const anew = await run(third, "db__sql", { command: "SELECT 7;" });
    assert.equal(anew.data?.results.output, "7\n", anew.text);
    for (const _ of replicas) {
      assert.equal((await run(session, "echo", { word: "on" })).data?.status, "success");
    }
    await assertRecorded(fleet, [scan_id]);
  });

  assert.deepEqual(fleet.logs("internal_error"), []);
});
