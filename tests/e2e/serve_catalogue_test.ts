import assert from "node:assert/strict";
import { CLIENTS } from "../support/mcp_client.ts";
import { mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";
import { connectOver } from "./serve_fixture.ts";

for (const transport of ["stdio", "http"]) {
  for (const client of CLIENTS) {
    testWith(
      ["nmap"],
      `the ${client} client lists and calls the catalogue over ${transport}`,
      async () => {
        using project = tempProject();
        await using target = mockServer();
        await using mcp = await connectOver(transport, project, [`${REPO}/examples/tools`], {
          client,
        });
        const names = (await mcp.tools()).map(({ name }) => name);
        assert.ok(
          names.includes("nmap_scan") && names.includes("psql_session__select"),
          `${names}`,
        );
        assert.deepEqual(mcp.logs("load_failed"), []);

        const scan = await mcp.call("nmap_scan", { target: "127.0.0.1", ports: `${target.port}` });
        const [{ port, state }] = (await mcp.finish(scan)).data.results.hosts[0].ports;
        assert.deepEqual([port, state], [target.port, "open"]);
      },
    );
  }
}
