import assert from "node:assert/strict";
import { createServer } from "node:http";
import { httpToml } from "../support/manifests.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { tempProject } from "../support/project.ts";

Deno.test("a POST whose connection drops is not sent again, though one was open", async () => {
  let posts = 0;
  const server = createServer((request, response) => {
    request.resume().on("end", () => ++posts === 2 ? request.socket.destroy() : response.end("ok"));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}/`;
  using project = tempProject({
    "tools/probe.clad.toml": httpToml(url, { http: 'method = "POST"\njson.a = 1' }),
  });
  {
    await using agent = await connectStdio(project);
    const call = async () =>
      (await agent.client.callTool({ name: "probe", arguments: {} })).structuredContent.status;
    assert.deepEqual([await call(), await call(), posts], ["success", "error", 2]);
  }
  server.closeAllConnections();
  await new Promise((resolve) => server.close(resolve));
});
