import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cli } from "../support/cli.ts";
import { connectHttp, startHttp, TOKEN } from "../support/mcp_client.ts";
import { ALICE, BOB, manifest, serveProject, TOKENS } from "./serve_fixture.ts";

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  },
});

/** The status of a request. It is written by hand because `fetch` will not set `Host`. */
async function statusOf(url: string, headers = {}, body = INITIALIZE, start = "POST /mcp") {
  const { host, port } = new URL(url);
  const lines = Object.entries({
    host,
    "authorization": `Bearer ${TOKEN}`,
    "accept": "application/json, text/event-stream",
    "content-type": "application/json",
    "content-length": body.length,
    ...headers,
  }).filter(([, value]) => value !== undefined).map(([name, value]) => `${name}: ${value}\r\n`);
  using connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(port) });
  await connection.write(
    new TextEncoder().encode(`${start} HTTP/1.1\r\n${lines.join("")}\r\n${body}`),
  );
  const reply = new Uint8Array(12);
  await connection.read(reply);
  return Number(new TextDecoder().decode(reply).slice(9));
}

Deno.test("HTTP is closed to the wrong token, Host or Origin", async () => {
  using project = serveProject();
  await using server = await startHttp(project, ["--allow-host", "Tools.Example.com"]);
  const { url } = server;
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  for (
    const [status, headers, body, start] of [
      [200, {}],
      [200, { host: "tools.example.com", origin: "https://tools.example.com" }],
      [401, { authorization: undefined }],
      [401, { authorization: `Bearer ${TOKEN}x` }],
      [401, { authorization: TOKEN }],
      [401, { authorization: undefined }, "", "GET /mcp"],
      [403, { host: "other.example.com" }],
      [403, { origin: "http://other.example.com" }],
      [403, { origin: "null" }],
      [400, {}, "{"],
      [400, {}, "null"],
      [400, {}, '{"jsonrpc":"2.0","id":1,"method":"ping"}'],
      [404, { "mcp-session-id": "unknown" }],
      [404, {}, "", "GET /"],
      [200, { authorization: undefined, host: "probe" }, "", "GET /healthz"],
    ]
  ) {
    assert.equal(
      await statusOf(url, headers, body, start),
      status,
      JSON.stringify([headers, body]),
    );
  }
  assert.ok(await statusOf(url, { host: "[bad" }) >= 400);
  assert.deepEqual(server.logs().filter(({ level }) => level === "error"), []);
  assert.ok(!server.stderr().includes(TOKEN));
});

Deno.test("sessions and stored results belong to their caller", async () => {
  const digest = createHash("sha256").update(BOB).digest("hex");
  using project = serveProject({
    "tokens.toml": TOKENS["tokens.toml"].replace(BOB, `sha256:${digest}`),
  });
  await using server = await startHttp(project, ["--token-file", "tokens.toml"]);
  await using alice = await connectHttp(server.url, { token: ALICE, client: "2025" });
  await using bob = await connectHttp(server.url, { token: BOB });
  const { result_handle } = (await alice.call("count", { to: 50_000 })).data;
  assert.match((await bob.call("toolclad_read_result", { result_handle })).text, /not_found/);

  const ping = (token) =>
    statusOf(
      server.url,
      { "authorization": `Bearer ${token}`, "mcp-session-id": alice.client.transport.sessionId },
      '{"jsonrpc":"2.0","id":"p","method":"ping"}',
    );
  assert.deepEqual(await Promise.all([ALICE, BOB, `sha256:${digest}`].map(ping)), [200, 404, 401]);
});

Deno.test("the server does not start on unsafe or mistaken settings", async () => {
  using project = serveProject({
    "swapped.toml": `[tokens]\nalice = "${ALICE}"\n`,
    "broken.toml": `[tokens]\n${ALICE} alice\n`,
  });
  await using taken = await startHttp(project, ["--no-auth"]);
  for (
    const [code, message, args, env] of [
      [2, /needs a token/, ["--http", "0"]],
      [2, /loopback only/, ["--http", "0.0.0.0:0", "--no-auth"]],
      [2, /only with --http/, ["--no-auth"]],
      [2, /--job-after takes seconds/, ["--job-after", "soon"]],
      [1, /at least 16/, ["--http", "0"], { TOOLCLAD_SERVE_TOKEN: "short" }],
      [1, /entry 1 of \[tokens\]/, ["--http", "0", "--token-file", "swapped.toml"]],
      [1, /broken.toml:2/, ["--http", "0", "--token-file", "broken.toml"]],
      [1, /cannot listen: address already in use: 127/, [
        "--http",
        new URL(taken.url).port,
        "--no-auth",
      ]],
      [1, /missing/, ["missing"]],
    ]
  ) {
    const result = await cli(project, ["serve", ...args], { env });
    assert.deepEqual([result.code, result.stdout], [code, ""], result.stderr);
    assert.match(result.stderr, message);
    assert.ok(!result.stderr.includes(ALICE));
  }
});

Deno.test("no tool is given the token file", async () => {
  using project = serveProject({
    ...TOKENS,
    "notes.txt": "plain",
    "tools/read.clad.toml": manifest("read", ["cat", "{file}"], {
      args: '[args.file]\ntype = "path"\nroot = "here"\nrequired = true',
    }),
  });
  await using server = await startHttp(project, [
    "--token-file",
    "tokens.toml",
    "--root",
    "here=.",
  ]);
  await using mcp = await connectHttp(server.url, { token: ALICE });
  assert.equal((await mcp.call("read", { file: "notes.txt" })).data.results.raw_output, "plain");
  assert.match((await mcp.call("read", { file: "tokens.toml" })).text, /^Refused/);
});
