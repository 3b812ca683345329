import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { runJob } from "../../src/platform/worker.ts";
import { tempProject } from "../support/project.ts";

Deno.test("a worker on Deno is held to the lock file of its project", async () => {
  const ending = async (lock: string) => {
    using project = tempProject({
      "deno.json": "{}",
      "deno.lock": lock,
      "worker.js": `console.error('toolclad-worker-answer {"answer":1}');`,
    });
    const options = { input: [], inputBytes: 0, onOutput() {}, heapMiB: 64 };
    return (await runJob(pathToFileURL(project.path("worker.js")), {}, options)).ended;
  };
  assert.equal(await ending('{ "version": "5" }'), "answered");
  assert.equal(await ending("damaged"), "unavailable");
});
