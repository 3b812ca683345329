/** What both kinds of state must do. `open` gives two handles on one new, empty state. */
import assert from "node:assert/strict";
import { deferred } from "../../src/core/async.ts";
import { eventually } from "../support/project.ts";

const HOUR = { count: 100, lifetimeMs: 3_600_000 };
const patient = { signal: undefined, onWait() {} };
const limits = (table) => new Map(Object.entries(table));

async function accepted(tries) {
  const settled = await Promise.allSettled(tries);
  for (const { reason } of settled.filter(({ status }) => status === "rejected")) {
    assert.equal(reason.code, "busy");
  }
  return settled.filter(({ status }) => status === "fulfilled").length;
}

/** Each case gets `[a, b]`, and `records(bounds)`, which gives one kind as each of them sees it. */
export const CASES = {
  async "a rate lets exactly its limit through, whoever asks"([a, b]) {
    const tries = Array.from({ length: 40 }, (_, n) => [a, b][n % 2].countCall(limits({ t: 7 })));
    assert.equal(await accepted(tries), 7);
    await assert.rejects(b.checkRates(limits({ t: 7 })), {
      code: "busy",
      message: /^'t' is limited to 7 calls a minute: try again in [3-6]\d s$/,
    });
    await b.checkRates(limits({ t: 8, other: 1 }));
    await a.countCall(limits({}));
  },

  async "a call counts under all of its limits or under none"([a, b]) {
    await a.countCall(limits({ full: 1 }));
    await assert.rejects(b.countCall(limits({ free: 1, full: 1 })), { message: /^'full'/ });
    await a.checkRates(limits({ free: 1 }));
    await b.countCall(limits({ free: 1 }));
    const crossed = [limits({ x: 5, y: 9 }), limits({ y: 9, x: 5 })];
    const tries = Array.from({ length: 20 }, (_, n) => [a, b][n % 2].countCall(crossed[n % 2]));
    assert.equal(await accepted(tries), 5);
  },

  async "a count can be taken back"([a, b]) {
    const name = "it's \0 any \ud800 text; --";
    (await a.countCall(limits({ [name]: 1 })))();
    await eventually(() => b.countCall(limits({ [name]: 1 })).catch(() => false));
    await assert.rejects(a.countCall(limits({ [name]: 1 })), { code: "busy" });
  },

  async "a lock has one holder at a time, and other locks do not wait for it"([a, b]) {
    const other = await a.lock("other", patient);
    let [holders, most] = [0, 0];
    await Promise.all(Array.from({ length: 16 }, async (_, n) => {
      const lease = await [a, b][n % 2].lock("one", patient);
      most = Math.max(most, ++holders);
      await new Promise((resolve) => setTimeout(resolve, 2));
      holders--;
      await lease.release();
    }));
    await other.release();
    assert.equal(most, 1);
  },

  async "a wait for a lock is announced, and can be given up"([a, b]) {
    const held = await a.lock("one", { signal: undefined, onWait: assert.fail });
    const [stop, first, second] = [new AbortController(), deferred(), deferred()];
    const given = b.lock("one", { signal: stop.signal, onWait: first.resolve });
    const next = b.lock("one", { signal: undefined, onWait: second.resolve });
    await Promise.all([first.promise, second.promise]);
    stop.abort(new Error("enough"));
    await assert.rejects(given, /enough/);
    await held.release();
    await (await next).release();
  },

  async "a record comes back whole, and only to its owner"(_, records) {
    const [a, b] = records(HOUR);
    const value = { text: "\0 \ud800 '; drop table x; -- \u{1f600}", list: [1, null] };
    await a.put("ann\0", "key\0", value);
    assert.deepEqual(await b.get("ann\0", "key\0"), value);
    assert.equal(await b.get("bob", "key\0"), undefined);
    await b.put("bob", "key\0", "his");
    await b.delete("bob", "key\0");
    assert.deepEqual([await a.list("ann\0", 9), await a.list("bob", 9)], [[value], []]);
  },

  async "writes to a key keep their order"(_, records) {
    const [a, b] = records(HOUR);
    await Promise.all(Array.from({ length: 20 }, (_, n) => a.put("ann", "key", n)));
    assert.equal(await b.get("ann", "key"), 19);
  },

  async "of those who race to swap a record, one wins"(_, records) {
    const both = records(HOUR);
    for (const [from, to] of [[undefined, "a"], ["a", "b"], ["b", undefined]]) {
      const tries = Array.from({ length: 8 }, (_, n) => both[n % 2].swap("ann", "key", from, to));
      assert.equal((await Promise.all(tries)).filter(Boolean).length, 1);
      assert.equal(await both[0].get("ann", "key"), to);
    }
  },

  async "a list has the latest to be used, unless only writes count"(_, records) {
    for (const [fromWrite, expected] of [[false, ["c", "a"]], [true, ["b", "c"]]]) {
      const [a, b] = records({ ...HOUR, fromWrite });
      for (const key of "abc") await a.put("ann", key, key);
      await b.get("ann", "a");
      assert.deepEqual(await a.list("ann", 2), expected);
    }
  },

  async "a record expires, and its key is then free"(_, records) {
    const [a, b] = records({ count: 9, lifetimeMs: 50, fromWrite: true });
    await a.put("ann", "key", 1);
    await eventually(async () => await b.get("ann", "key") === undefined);
    assert.deepEqual(await b.list("ann", 9), []);
    assert.equal(await b.swap("ann", "key", undefined, 2), true);
  },

  async "past a bound, the caller who holds the most gives way"(_, records) {
    for (const bound of [{ count: 3 }, { bytes: 20 }]) {
      const [a, b] = records({ ...HOUR, ...bound, fromWrite: true });
      await a.put("quiet", "key", "mine");
      for (let n = 1000; n < 1030; n++) await a.put("busy", `${n}`, `${n}`);
      await eventually(async () => (await b.list("busy", 99)).length <= 5);
      assert.equal(await b.get("quiet", "key"), "mine");
      assert.equal((await b.list("busy", 99)).at(-1), "1029");
    }
  },
};
