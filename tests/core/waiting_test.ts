import assert from "node:assert/strict";
import { pause, waitAtMost } from "../../src/core/waiting.ts";

const HOUR_MS = 3_600_000;
const SANITIZED = { sanitizeOps: true, sanitizeResources: true };

Deno.test("a pause ends at its time, or quietly with its signal", SANITIZED, async () => {
  const stop = new AbortController();
  assert.equal(await pause(1, stop.signal), undefined);
  const long = pause(HOUR_MS, stop.signal);
  stop.abort();
  assert.equal(await long, undefined);
  assert.equal(await pause(HOUR_MS, stop.signal), undefined);
});

Deno.test("a bounded wait ends with its work or its time, and never fails", SANITIZED, async () => {
  assert.equal(await waitAtMost(HOUR_MS, Promise.resolve(1)), undefined);
  assert.equal(await waitAtMost(HOUR_MS, Promise.reject(new Error("failed"))), undefined);
  assert.equal(await waitAtMost(1, new Promise(() => {})), undefined);
});
