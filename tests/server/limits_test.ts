import assert from "node:assert/strict";
import { rateLimits } from "../../src/server/jobs/limits.ts";
import { Slots } from "../../src/server/jobs/slots.ts";
import { Shares } from "../../src/server/shares.ts";
import { Rates } from "../../src/state/memory/rates.ts";

const never = new AbortController().signal;

Deno.test("slots go to the queue in order, and a full queue refuses at once", async () => {
  const slots = new Slots(1, 2);
  const order = [];
  assert.equal(slots.take(never), undefined);
  const waiting = [1, 2].map((n) => slots.take(never).then(() => order.push(n)));
  assert.throws(() => slots.take(never), { code: "busy" });
  slots.release();
  await waiting[0];
  assert.deepEqual(order, [1]);
  slots.release();
  await waiting[1];
  slots.release();
  assert.equal(slots.take(never), undefined);
});

Deno.test("a cancelled call gives up its place in the queue and takes no slot", async () => {
  const slots = new Slots(1, 1);
  const stop = new AbortController();
  slots.take(never);
  const queued = slots.take(stop.signal);
  stop.abort();
  await assert.rejects(queued, { code: "cancelled" });
  slots.release();
  assert.throws(() => slots.take(stop.signal), { code: "cancelled" });
  assert.equal(slots.take(never), undefined);
});

Deno.test("a rate limit slides, says how long to wait and counts only what was counted", () => {
  let now = 0;
  const rates = new Rates(() => now);
  const limits = (...names) => rateLimits({ serve: { calls_per_minute: { scan: 2 } } }, names, {});
  rates.count(limits("scan", "scan"));
  now = 20_000;
  rates.check(limits("scan"));
  rates.count(limits("scan"));
  assert.throws(() => rates.check(limits("scan")), /2 calls a minute: try again in 40 s/);
  rates.count(limits("constructor"));
  now = 60_000;
  rates.count(limits("scan"));
  assert.throws(() => rates.check(limits("scan")), /try again in 20 s/);
});

Deno.test("a manifest's limit covers its commands together", () => {
  const rates = new Rates(() => 0);
  const limits = (...names) => rateLimits({ serve: { calls_per_minute: { psql: 1 } } }, names, {});
  rates.count(limits("psql.select", "psql"));
  assert.throws(() => rates.check(limits("psql.drop", "psql")), { code: "busy" });
});

Deno.test("a free slot goes to the caller with the fewest running, and equals take turns", async () => {
  const slots = new Slots(2, 10);
  const started = [];
  const ask = (caller) => slots.take(never, caller)?.then(() => started.push(caller));
  for (const caller of "aaaaabbc") ask(caller);
  for (const ending of "abcbaa") {
    slots.release(ending);
    await Promise.resolve();
  }
  assert.equal(started.join(""), "bcbaaa");
});

Deno.test("a full queue refuses the caller that floods it, and not the newcomer", async () => {
  const slots = new Slots(1, 3);
  const [, , second, third] = [..."aaaa"].map((caller) => slots.take(never, caller));
  assert.throws(() => slots.take(never, "a"), { code: "busy" });
  const others = [slots.take(never, "b"), slots.take(never, "b")];
  await Promise.all([second, third].map((lost) => assert.rejects(lost, { code: "busy" })));
  for (const caller of "ab") assert.throws(() => slots.take(never, caller), { code: "busy" });
  for (const caller of "aab") slots.release(caller);
  await Promise.all(others);
});

Deno.test("each greedy caller leaves a share for the next, and gets back what it gives", () => {
  const shares = new Shares(500);
  const takeAll = (caller) => {
    let taken = 0;
    while (shares.take(caller, 1)) taken++;
    return taken;
  };
  assert.deepEqual([..."abc"].map(takeAll), [400, 80, 16]);
  shares.give("a", 400);
  assert.equal(takeAll("a"), 323);
});
