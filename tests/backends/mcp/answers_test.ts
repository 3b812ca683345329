import assert from "node:assert/strict";
import { openProxy } from "./proxy.ts";

Deno.test("an answer that is empty, inexact or too large says so", async () => {
  await using proxy = await openProxy({ output: 'format = "text"\nmax_bytes = 40' });
  const nothing = await proxy.call("nothing");
  assert.deepEqual([nothing.results, nothing.warnings], [{ raw_output: "" }, undefined]);
  const twice = await proxy.call("twice");
  assert.deepEqual(twice.results, { id: 1, id_2: 2 });
  assert.match(twice.warnings[0], /id/);
  assert.match((await proxy.call("replaced")).warnings[0], /not UTF-8/);
  const crowded = await proxy.call("csv");
  assert.equal(crowded.attachments, undefined);
  assert.match(crowded.warnings[0], /max_bytes.*left out: image image\/png/);
  assert.match((await proxy.call("reject")).error, /bad act \{"try":"echo"\}/);
});
