import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Lines } from "../../src/core/lines.ts";

Deno.test("lines come out the same however the stream is cut", () => {
  const long = `<${"x".repeat(3000)}>`;
  const bytes = new TextEncoder().encode(`€uro\n\n${long}\nlast 😀\nunfinished`);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (points) => {
      const cuts = [0, ...points.sort((a, b) => a - b), bytes.length];
      const split = new Lines({ bytes: 1024, onLong: (ends) => ends });
      const lines = cuts.slice(1).flatMap((end, i) => split.add(bytes.subarray(cuts[i], end)));
      const ends = { head: long.slice(0, 200), tail: long.slice(-200) };
      assert.deepEqual(lines, ["€uro", "", ends, "last 😀"]);
      assert.equal(split.rest(), "unfinished");
    }),
    { seed: 5, numRuns: 300 },
  );
});
