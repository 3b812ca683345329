import assert from "node:assert/strict";
import { manifest } from "../../scripts/bench/manifests.ts";
import { startHttp } from "../support/mcp_client.ts";
import { eventually, tempProject } from "../support/project.ts";

const REVISION = "2026-07-28";

function callOnTheWire(host: string) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": { name: "hasty", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name: "wait", arguments: {}, _meta };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  return new TextEncoder().encode([
    "POST /mcp HTTP/1.1",
    `host: ${host}`,
    "accept: application/json, text/event-stream",
    "content-type: application/json",
    `content-length: ${body.length}`,
    `mcp-protocol-version: ${REVISION}`,
    "mcp-method: tools/call",
    "mcp-name: wait",
    "",
    body,
  ].join("\r\n"));
}

Deno.test("a client that hangs up before its answer has begun cancels its call", async () => {
  using project = tempProject({ "tools/wait.clad.toml": manifest("wait", ["sleep", "600"]) });
  await using server = await startHttp(project, ["--no-auth", "--job-after", "600"]);
  const { host, hostname, port } = new URL(server.url);
  const ended = () => server.logs("call").length + server.logs("refusal").length;
  const send = async () => {
    const connection = await Deno.connect({ hostname, port: Number(port) });
    await connection.write(callOnTheWire(host));
    return connection;
  };
  for (let hasty = 0; hasty < 10; hasty++) (await send()).close();
  // This one is answered, so the server has by then read those before it.
  const [patient, head] = [await send(), new Uint8Array(12)];
  await patient.read(head);
  patient.close();
  assert.equal(new TextDecoder().decode(head), "HTTP/1.1 200");

  const tools = () => Deno.readTextFileSync(`/proc/${server.pid}/task/${server.pid}/children`);
  await eventually(() => ended() > 0 && tools() === "", "every tool to be stopped");
});
