import assert from "node:assert/strict";
import { startHeartbeat } from "../../src/server/jobs/progress.ts";

Deno.test("a tool's progress passes unchanged, except that it always rises", () => {
  const sent = [];
  const heartbeat = startHeartbeat((progress) => sent.push(progress), () => "");
  for (const progress of [0, 0.5, 0.5, 0.2, 1]) heartbeat.relay({ progress, total: 1 });
  heartbeat.stop();
  assert.deepEqual(sent.map(({ progress }) => progress), [0, 0.5, 0.501, 0.502, 1]);
  assert.ok(sent.every(({ total }) => total === 1));
});
