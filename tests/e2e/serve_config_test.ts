import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cli, cliEnv } from "../support/cli.ts";
import { tempProject } from "../support/project.ts";
import { serveProject } from "./serve_fixture.ts";

Deno.test("the printed entry starts the same server from any folder", async () => {
  using project = serveProject({ "data/file": "" });
  using elsewhere = tempProject();
  const flags = ["--only", "echo", "--watch", "--root", "data=./data"];
  const printed = await cli(project, ["serve", "--print-config", "claude", ...flags]);
  const { command, args, env } = printed.json.mcpServers.toolclad;
  assert.ok(command.startsWith("/"));
  assert.deepEqual(args.slice(args.indexOf("serve")), [
    "serve",
    project.path("tools"),
    "--only=echo",
    "--watch",
    `--root=data=${project.path("data")}`,
  ]);
  assert.deepEqual(env, { TOOLCLAD_EVIDENCE_DIR: project.evidence });

  const client = new Client({ name: "test", version: "1" });
  const place = { cwd: elsewhere.dir, env: cliEnv(project), stderr: "ignore" };
  await client.connect(new StdioClientTransport({ command, args, ...place }));
  try {
    const reply = await client.callTool({ name: "echo", arguments: { word: "hi" } });
    assert.equal(reply.structuredContent.results.raw_output, "hi\n");
  } finally {
    await client.close();
  }
});

Deno.test("an entry for HTTP names the token's variable, never the token", async () => {
  using project = serveProject();
  const env = { TOOLCLAD_SERVE_TOKEN: "a-token-that-stays-secret" };
  for (const [client, section] of [["cursor", "mcpServers"], ["vscode", "servers"]]) {
    const { json } = await cli(project, ["serve", "--http", "8080", "--print-config", client], {
      env,
    });
    assert.deepEqual(json[section].toolclad, {
      type: "http",
      url: "http://127.0.0.1:8080/mcp",
      headers: { Authorization: "Bearer ${env:TOOLCLAD_SERVE_TOKEN}" },
    });
  }
});

Deno.test("the printed entry keeps the operator's files that variables name", async () => {
  using project = serveProject({ "strict.toml": "version = 1" });
  const { json } = await cli(project, ["serve", "--print-config", "claude"], {
    env: { TOOLCLAD_CONFIG_FILE: "strict.toml", TOOLCLAD_SECRET_KEY: "stays-secret" },
  });
  assert.deepEqual(json.mcpServers.toolclad.env, {
    TOOLCLAD_CONFIG_FILE: project.path("strict.toml"),
    TOOLCLAD_EVIDENCE_DIR: project.evidence,
  });
});
