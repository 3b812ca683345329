import assert from "node:assert/strict";
import { addConformanceTools, assertConforms } from "../e2e/conformance_fixture.ts";
import { gone } from "../e2e/serve_fixture.ts";
import { CLIENTS } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { startFleet, testWithFleet } from "./fleet.ts";

testWithFleet([], "three replicas behind nginx speak MCP as one server does", async (t) => {
  await using fleet = await startFleet({ flags: ["--no-auth"], prepare: addConformanceTools });
  await t.step("they pass the conformance scenarios", () => assertConforms(fleet.nginx.url));

  for (const client of CLIENTS) {
    await t.step(`the ${client} client's cancellation finds its call`, async () => {
      const mcp = await fleet.connect(fleet.nginx, { client });
      const stop = new AbortController();
      const call = mcp.call("hold", { word: client }, { signal: stop.signal });
      const pid = await fleet.project.holding(client);
      stop.abort();
      await assert.rejects(call);
      await gone(pid);
    });
  }

  await t.step("a session that is ended at one replica is unknown to all", async () => {
    const { client } = await fleet.connect(fleet.nginx, { client: "2025" });
    const headers = {
      "mcp-session-id": client.transport.sessionId,
      "content-type": "application/json",
      "accept": "application/json, text/event-stream",
    };
    const pingAll = () =>
      Promise.all(fleet.replicas.map(async ({ url }) => {
        const body = JSON.stringify({ jsonrpc: "2.0", id: url, method: "ping" });
        const response = await fetch(url, { method: "POST", headers, body });
        return await response.text().then(() => response.status);
      }));
    assert.deepEqual(await pingAll(), [200, 200, 200]);
    await client.transport.terminateSession();
    await eventually(async () => (await pingAll()).every((status) => status === 404));
  });

  assert.deepEqual([...fleet.logs("load_failed"), ...fleet.logs("internal_error")], []);
});
