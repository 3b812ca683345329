/** An MCP server from the official library that runs echo and checks nothing. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Server, serveStdio } from "../../../src/server/sdk.ts";

const run = promisify(execFile);

serveStdio(() => {
  const server = new Server({ name: "plain", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async ({ params }) => {
    const { stdout } = await run("/bin/echo", [String(params.arguments?.message)]);
    return { content: [{ type: "text", text: stdout }] };
  });
  return server;
});
