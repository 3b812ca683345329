import assert from "node:assert/strict";
import { LivePool } from "../../../src/backends/live_pool.ts";
import { deferred, untilAborted } from "../../../src/core/async.ts";
import { eventually } from "../../support/project.ts";

const OK = { status: "success", output: new Uint8Array() };
const forever = ({ signal }) => untilAborted(new Promise(() => {}), signal);

function openPool(capacity = 8) {
  const pool = new LivePool(capacity);
  const started: { ends: number }[] = [];
  const start = () => {
    const live = { ends: 0, alive: () => live.ends === 0, end: async () => void await live.ends++ };
    started.push(live);
    return Promise.resolve(live);
  };
  const operation = { source: { text: "" }, tool: { name: "t" } };
  const run = (use, { principal = "a", timeoutMs = 60_000, total = 60, ...job } = {}) =>
    pool.run({
      plan: { principal, timeoutMs, operation, request: { launch: {} } },
      lifetime: {
        startup_timeout_seconds: 60,
        idle_timeout_seconds: 60,
        session_timeout_seconds: total,
        max_interactions: 100,
      },
      start,
      use,
      ...job,
    });
  return { pool, started, run, [Symbol.asyncDispose]: () => pool.close() };
}

Deno.test("a queued call that gives up is never run, and lets no later call jump in", async () => {
  await using live = openPool();
  const [gate, stop, order] = [deferred(), new AbortController(), [] as string[]];
  const note = (name: string) => () => (order.push(name), OK);
  const first = live.run(() => gate.promise.then(note("first")));
  const late = live.run(note("late"), { timeoutMs: 10 });
  const cancelled = live.run(note("cancelled"), { signal: stop.signal });
  const last = live.run(note("last"));
  stop.abort();
  assert.equal((await cancelled).error, "the call was cancelled");
  assert.equal((await late).status, "timeout");
  gate.resolve();
  assert.equal((await first).sessionId, (await last).sessionId);
  assert.deepEqual(order, ["first", "last"]);
});

Deno.test("a full pool refuses a new caller until a place is free", async () => {
  await using live = openPool(1);
  await live.run(() => OK);
  await assert.rejects(live.run(() => OK, { principal: "b" }), { code: "busy" });
  live.started[0].ends++;
  assert.equal((await live.run(() => OK, { principal: "b" })).status, "success");
});

Deno.test("a failed start frees its place", async () => {
  await using live = openPool(1);
  const start = () => Promise.reject(new Error("broken"));
  assert.equal((await live.run(() => OK, { start })).error, "could not start: broken");
  assert.equal((await live.run(() => OK)).status, "success");
});

Deno.test("the total timeout stops a running command", async () => {
  await using live = openPool();
  const { status, error } = await live.run(forever, { total: 0.01 });
  assert.deepEqual([status, live.started[0].ends], ["timeout", 1]);
  assert.match(error, /session_timeout_seconds/);
});

Deno.test("closing stops running, queued and later calls, and ends each thing once", async () => {
  const live = openPool();
  const calls = [live.run(forever), live.run(forever)];
  await eventually(() => live.started.length);
  await live.pool.close();
  for (const call of [...calls, live.run(() => OK)]) assert.match((await call).error, /closed/);
  assert.deepEqual(live.started.map(({ ends }) => ends), [1]);
});
