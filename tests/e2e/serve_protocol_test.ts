import assert from "node:assert/strict";
import { CLIENTS, connectHttp, startHttp } from "../support/mcp_client.ts";
import { manifest, serveProject } from "./serve_fixture.ts";

Deno.test("every client is served at /mcp/, told of a bad cursor, and given warnings", async () => {
  const cut = (name: string, bytes: number) =>
    manifest(name, ["seq", "100000"]).replace("[output]", `[output]\nmax_bytes = ${bytes}`);
  using project = serveProject({
    "tools/short.clad.toml": cut("short", 10),
    "tools/long.clad.toml": cut("long", 200_000),
  });
  await using server = await startHttp(project);
  for (const client of CLIENTS) {
    await using mcp = await connectHttp(`${server.url}/`, { client });
    await assert.rejects(mcp.client.listTools({ cursor: "never-given" }), { code: -32602 });
    const { outputSchema } = (await mcp.tools()).find(({ name }) => name === "short");
    assert.equal(outputSchema.properties.warnings.type, "array");
    for (const tool of ["short", "long"]) {
      const { data } = await mcp.call(tool);
      assert.equal("result_handle" in data, tool === "long");
      assert.match(data.warnings[0], /cut at max_bytes/);
    }
  }
});
