import assert from "node:assert/strict";
import { createMcpHandler, openToolbox } from "../../mod.ts";
import { serveProject } from "../e2e/serve_fixture.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";

testWithPostgres([], "a handler whose database was wrong at first recovers", async () => {
  await using postgres = await startPostgres();
  // The administrator's socket needs no password, which toolclad.toml may not hold.
  const folder = await postgres.admin("show unix_socket_directories");
  const url = `postgres://admin@localhost:${postgres.port}/later?host=${folder}`;
  using project = serveProject({ "toolclad.toml": `[state]\npostgres = "${url}"\n` });
  const toolbox = await openToolbox(project.path("tools"));
  const logs = [];
  const log = (entry) => logs.push(entry);
  const handler = createMcpHandler(toolbox, { authenticate: () => undefined, log });
  const status = async () => (await handler(new Request("http://localhost/mcp"))).status;
  try {
    assert.equal(await status(), 500);
    assert.match(logs[0].message, /database "later" does not exist/);
    await postgres.newDatabase("later");
    assert.equal(await status(), 401);
  } finally {
    await handler.close();
    await toolbox.close();
  }
});
