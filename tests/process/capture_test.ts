import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Capture } from "../../src/process/capture.ts";

Deno.test("keeps the longest run of whole characters that fits, however it is chunked", () => {
  const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 9 })] as const;
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), ...sizes, (text, cap, step) => {
      const bytes = new TextEncoder().encode(text);
      const capture = new Capture(cap);
      for (let at = 0; at < bytes.length; at += step) capture.add(bytes.subarray(at, at + step));
      const { written } = new TextEncoder().encodeInto(text, new Uint8Array(cap));
      assert.deepEqual(capture.bytes(), bytes.slice(0, written));
      assert.equal(capture.truncated, bytes.length > cap);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("output that ends in half a character by itself is left alone", () => {
  const capture = new Capture(2);
  capture.add(Uint8Array.of(0x61, 0xe2));
  assert.deepEqual([[...capture.bytes()], capture.truncated], [[0x61, 0xe2], false]);
});
