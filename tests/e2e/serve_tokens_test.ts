/** Compact replies, the search for tools, and pages of the list. */
import assert from "node:assert/strict";
import { parseToml } from "../../src/core/toml/parse.ts";
import { cli } from "../support/cli.ts";
import { APPROVE, CLIENTS, connectStdio } from "../support/mcp_client.ts";
import { manifest, serveProject } from "./serve_fixture.ts";

const names = (tools) => tools.map(({ name }) => name);

Deno.test("compact replies are text alone, under an id that the ledger knows", async () => {
  using project = serveProject({ "toolclad.toml": '[serve]\nreplies = "compact"\n' });
  await using mcp = await connectStdio(project, ["--job-after", "2"]);
  const call = async (name, args) => {
    const { content, structuredContent } = await mcp.client.callTool({ name, arguments: args });
    assert.deepEqual([content.length, structuredContent], [1, undefined]);
    const handle = /^job_handle: (\w+)$/m.exec(content[0].text)?.[1];
    return handle && name !== "hold"
      ? call("toolclad_wait_job", { job_handle: handle })
      : content[0].text;
  };
  const { tools } = await mcp.client.listTools();
  assert.ok(tools.every((tool) => !tool.outputSchema));

  const [, id] = /^\[(\w{8})\] ok\nhello\n$/.exec(await call("echo", { word: "hello" }));
  const shown = (await cli(project, ["evidence", "show", id, "--json"])).json;
  assert.deepEqual([shown.tool, shown.status], ["echo", "success"]);

  const [, result_handle] = /result_handle (\w+)/.exec(await call("count", { to: 100_000 }));
  const narrowed = await call("toolclad_read_result", { result_handle, match: "^7+$", last: "2" });
  assert.match(narrowed, /\n7777\n77777\n$/);

  const [, job_handle] = /job_handle: (\w+)/.exec(await call("hold", { word: "a" }));
  project.release("a");
  assert.match(await call("toolclad_wait_job", { job_handle }), /\] ok\nholding a\nreleased\n$/);

  await using full = await connectStdio(project, ["--replies", "full"]);
  assert.deepEqual((await full.call("echo", { word: "a" })).data.results, { raw_output: "a\n" });
});

const POLICY = `permit (principal, action, resource);
forbid (principal, action, resource) when { resource.tool_name == "delete_invoice" };`;

Deno.test("a caller finds only what it may call, and the guards see the real tool", async () => {
  using project = serveProject({
    "policies/all.cedar": POLICY,
    "tools/list_invoices.clad.toml": manifest("list_invoices", ["echo", "none"]),
    "tools/delete_invoice.clad.toml": manifest("delete_invoice", ["echo", "gone"]),
  });
  const flags = ["--discover", "search", "--pin", "ech*"];
  await using mcp = await connectStdio(project, flags, { onElicit: APPROVE });
  assert.deepEqual(
    names((await mcp.client.listTools()).tools).map((name) => name.replace("toolclad_", "")),
    ["echo", "find_tools", "call_tool", "read_result", "wait_job", "cancel_job"],
  );
  const find = async (query) =>
    JSON.parse((await mcp.call("toolclad_find_tools", { query })).text).tools;
  const [found, ...others] = await find("show an invoice");
  assert.deepEqual([Object.keys(found), found.name, others], [
    ["name", "description", "inputSchema"],
    "list_invoices",
    [],
  ]);
  assert.deepEqual(names(await find("delete_invoice")), ["list_invoices"]);

  const call = (name, args) => mcp.call("toolclad_call_tool", { name, arguments: args });
  assert.equal((await call("list_invoices")).data.results.raw_output, "none\n");
  assert.match((await call("delete_invoice")).text, /^Refused \(policy_denied\)/);
  assert.equal((await call("mark", '{"word":"approved"}')).data.status, "success");
  assert.deepEqual(project.marks(), ["approved"]);
  const { calls } = (await cli(project, ["evidence", "list", "--json"])).json;
  assert.deepEqual(
    new Set(calls.map(({ tool }) => tool)),
    new Set(["delete_invoice", "list_invoices", "mark"]),
  );
});

Deno.test("a long list comes in pages", async () => {
  const many = Array.from({ length: 520 }, (_, n) => `tool_${n}`);
  using project = serveProject(
    Object.fromEntries(many.map((name) => [`tools/${name}.clad.toml`, manifest(name, ["true"])])),
  );
  await using mcp = await connectStdio(project, [], { client: CLIENTS.at(-1) });
  const pages = [await mcp.client.listTools()];
  while (pages.at(-1).nextCursor) {
    pages.push(await mcp.client.listTools({ cursor: pages.at(-1).nextCursor }));
  }
  assert.deepEqual(pages.map(({ tools }) => tools.length), [250, 250, 27]);
  assert.equal(new Set(pages.flatMap(({ tools }) => names(tools))).size, 527);
  assert.ok(names(pages[0].tools).includes("toolclad_read_result"));
  await assert.rejects(mcp.client.listTools({ cursor: "250.000000000000" }), { code: -32602 });
});

Deno.test("Codex and Gemini each get their own form of entry", async () => {
  using project = serveProject();
  const print = async (client, ...more) =>
    (await cli(project, ["serve", "--print-config", client, ...more])).stdout;
  const toml = (text) =>
    JSON.parse(JSON.stringify(parseToml({ text }, "invalid_config"))).mcp_servers.toolclad;
  assert.deepEqual(toml(await print("codex", "--replies", "compact")).args.slice(-3), [
    "serve",
    project.path("tools"),
    "--replies=compact",
  ]);
  const url = "http://127.0.0.1:8080/mcp";
  assert.deepEqual(toml(await print("codex", "--http", "8080")), {
    url,
    bearer_token_env_var: "TOOLCLAD_SERVE_TOKEN",
  });
  assert.deepEqual(JSON.parse(await print("gemini", "--http", "8080")).mcpServers.toolclad, {
    httpUrl: url,
    headers: { Authorization: "Bearer ${TOOLCLAD_SERVE_TOKEN}" },
  });
});
