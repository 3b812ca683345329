import assert from "node:assert/strict";
import { anySignal, onAbort } from "../../src/core/async.ts";

Deno.test("any number of waiters share one listener, and each can leave", () => {
  const controller = new AbortController();
  const { signal } = controller;
  let listeners = 0;
  signal.addEventListener = (...args) => {
    listeners++;
    EventTarget.prototype.addEventListener.apply(signal, args);
  };
  const joined = Array.from({ length: 50 }, () => anySignal(signal, undefined));
  joined[0].dispose();
  controller.abort("why");
  assert.equal(listeners, 1);
  assert.deepEqual(joined.map(({ signal }) => signal.reason), [
    undefined,
    ...Array(49).fill("why"),
  ]);
  let late = false;
  onAbort(signal, () => late = true);
  assert.ok(late);
});
