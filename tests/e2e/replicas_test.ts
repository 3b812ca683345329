/** Shows that each build has the database's driver. tests/replicas has the rest. */
import assert from "node:assert/strict";
import { startFleet, testWithFleet } from "../replicas/fleet.ts";
import { RATED } from "../replicas/tools.ts";
import { eventually } from "../support/project.ts";

testWithFleet([], "replicas share a job, a rate and their evidence", async () => {
  const config = "[serve.calls_per_minute]\nrated = 1\n";
  await using fleet = await startFleet({ files: RATED, config });
  const [first, second, third] = await fleet.connectToEach();

  const job = await first.call("hold", { word: "shared" });
  fleet.project.release("shared");
  const { status, scan_id } = (await second.finish(job)).data;
  assert.equal(status, "success");

  const rated = (mcp) => mcp.call("rated", { word: "a" }).then(mcp.finish);
  assert.equal((await rated(second)).data.status, "success");
  assert.match((await rated(third)).text, /^Refused \(busy\)/);

  await eventually(
    async () => (await fleet.cli("evidence", "list", "--json")).stdout.includes(scan_id),
    "the record to reach the database",
  );
});
