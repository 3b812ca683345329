import assert from "node:assert/strict";
import { privateServer, proxyServer } from "../platform/servers.ts";
import { cli } from "../support/cli.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

/** Runs an HTTP tool for `url`. */
async function get(url: string, env = {}, { args = "", flags = [] as string[] } = {}) {
  using project = tempProject({
    "get.clad.toml": `
[tool]
name = "get"
version = "1.0.0"
description = "Gets a page"
${args}
[http]
method = "GET"
url = "${url}"
[output]
format = "text"
`,
  });
  return (await cli(project, ["run", "get.clad.toml", "--json", ...flags], { env })).json;
}

Deno.test("a failed connection is an envelope with the cause", async () => {
  const host = `127.0.0.1:${freePort()}`;
  const { status, error } = await get(`http://${host}/`);
  assert.equal(status, "error");
  assert.ok(error.includes(`connection refused: ${host}`), error);
});

Deno.test("HTTP_PROXY is used, except for what NO_PROXY names", async () => {
  await using server = mockServer(() => new Response("direct"));
  await using proxy = await proxyServer();
  const env = { HTTP_PROXY: proxy.origin };
  assert.equal((await get(server.origin, env)).results.raw_output, "from the proxy");
  assert.equal((await get(server.origin, { ...env, NO_PROXY: "*" })).results.raw_output, "direct");
  assert.deepEqual([proxy.requests.length, server.requests.length], [1, 1]);
});

Deno.test("host policy judges the target, not the proxy", async () => {
  await using server = mockServer();
  await using proxy = await proxyServer();
  const { error } = await get(`${server.origin}/{host}`, { HTTP_PROXY: proxy.origin }, {
    args:
      '[args.host]\ntype = "scope_target"\nrequired = true\nblock_internal = true\ndescription = "A host"',
    flags: ["--arg", "host=localhost"],
  });
  assert.match(error.message, /127\.0\.0\.1.* is blocked by block_internal/);
  assert.deepEqual([proxy.requests, server.requests], [[], []]);
});

testWith(["openssl"], "TOOLCLAD_CA_FILE names a private CA, through a proxy too", async () => {
  await using server = privateServer();
  await using proxy = await proxyServer(server.port);
  assert.match((await get(server.origin)).error, /certificate not trusted.*TOOLCLAD_CA_FILE/);
  const env = { TOOLCLAD_CA_FILE: server.caFile };
  assert.equal((await get(server.origin, env)).results.raw_output, "private");
  const tunnelled = await get(server.origin, { ...env, HTTPS_PROXY: proxy.origin });
  assert.equal(tunnelled.results.raw_output, "private");
  assert.deepEqual(proxy.requests, [`CONNECT localhost:${server.port}`]);
});
