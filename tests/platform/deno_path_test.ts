import * as fc from "fast-check";
import assert from "node:assert/strict";
import nodePath from "node:path";
import * as denoPath from "../../src/platform/deno_path.ts";

Deno.test("the bundle's path functions agree with node:path", () => {
  const path = fc.array(fc.constantFrom("/", "/", ".", "..", "a", "b.x"), { maxLength: 7 })
    .map((parts) => parts.join(""));
  const agree = fc.property(path, path, (a, b) => {
    const calls = [["basename", a], ["dirname", a], ["isAbsolute", a], ["join", a, b]];
    for (const [name, ...args] of [...calls, ["resolve", a, b], ["relative", a, b]]) {
      assert.equal(denoPath[name](...args), nodePath[name](...args), `${name}(${args})`);
    }
    assert.equal(denoPath.basename(`${a}c.x`, ".x"), nodePath.basename(`${a}c.x`, ".x"));
  });
  fc.assert(agree, { seed: 1, numRuns: 3000 });
});
