import assert from "node:assert/strict";
import { APPROVE, CLIENTS, DECLINE } from "../support/mcp_client.ts";
import { startFleet, testWithFleet } from "./fleet.ts";
import { TERMINAL, TERMINAL_NEEDS } from "./tools.ts";

testWithFleet(TERMINAL_NEEDS, "another replica's terminal can ask the user", async () => {
  const [[file, text]] = Object.entries(TERMINAL);
  const files = { [file]: text.replace("[session]\n", "human_approval = true\n[session]\n") };
  await using fleet = await startFleet({ files });
  const [home, away] = fleet.replicas;
  const sql = async (replica, client, answer, command) => {
    const mcp = await fleet.connect(replica, { client, onElicit: answer });
    const reply = await mcp.finish(await mcp.call("db__sql", { command }));
    assert.equal(mcp.prompts.length, 1);
    return reply;
  };
  await sql(home, CLIENTS[0], APPROVE, "CREATE TABLE kept AS SELECT 42 AS n;");
  for (const client of CLIENTS) {
    assert.match((await sql(away, client, DECLINE, "DROP TABLE kept;")).text, /declined/);
    const { data, text } = await sql(away, client, APPROVE, "SELECT n FROM kept;");
    assert.equal(data?.results.output, "42\n", text);
  }
});
