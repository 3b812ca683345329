import assert from "node:assert/strict";
import { MemoryPool } from "../../src/pipeline/worker/memory_pool.ts";

Deno.test("callers take turns for the workers", async () => {
  const [pool, order] = [new MemoryPool(1), [] as string[]];
  await Promise.all(
    [..."aaaabc"].map((owner) =>
      pool.use(1, () => Promise.resolve(order.push(owner)), undefined, owner)
    ),
  );
  assert.equal(order.join(""), "aabcaa");
});
