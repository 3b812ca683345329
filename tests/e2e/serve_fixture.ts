/** A small project for the server's tests. */
import { connectHttp, connectStdio, startHttp } from "../support/mcp_client.ts";
import { eventually, isAlive, tempProject, type Tree } from "../support/project.ts";

export const WORD = '[args.word]\ntype = "string"\nrequired = true\n';

type Parts = { tool?: string; args?: string; format?: string; schema?: string };

export function manifest(name: string, exec: string[], parts: Parts = {}) {
  const { tool = "", args = "", format = "text", schema = "" } = parts;
  return `[tool]
name = "${name}"
version = "1.0.0"
binary = "${exec[0]}"
description = "The ${name} tool"
${tool}
${args}
[command]
exec = ${JSON.stringify(exec)}
[output]
format = "${format}"
[output.schema]
type = "object"
${schema}
`;
}

/** Runs until the test lets it go. */
const HOLD = `#!/bin/sh
echo "holding $1"
echo $$ > "$0.$1.tmp" && mv "$0.$1.tmp" "$0.$1.pid"
until [ -e "$0.$1.go" ] || [ ! -e "$0" ]; do sleep 0.05; done
echo released
`;

export function serveProject(files: Tree = {}) {
  const project = tempProject({
    "tools/echo.clad.toml": manifest("echo", ["echo", "{word}"], { args: WORD }),
    "tools/count.clad.toml": manifest("count", ["seq", "1", "{to}"], {
      args: '[args.to]\ntype = "integer"\nrequired = true',
    }),
    "tools/hold.clad.toml": manifest("hold", ["./bin/hold", "{word}"], {
      args: WORD,
      tool: "timeout_seconds = 300",
    }),
    "tools/mark.clad.toml": manifest("mark", ["./bin/mark", "{word}"], {
      args: WORD,
      tool: "human_approval = true",
    }),
    ...files,
  });
  project.write("bin/hold", HOLD, 0o755);
  project.write("bin/mark", '#!/bin/sh\necho "$1" >> "$0.log"\n', 0o755);
  const read = (name: string) => {
    try {
      return Deno.readTextFileSync(project.path(name));
    } catch {
      return "";
    }
  };
  return {
    ...project,
    /** The process id of a `hold` call, once it runs. */
    holding: (word: string) =>
      eventually(() => Number(read(`bin/hold.${word}.pid`)), `hold ${word} to start`),
    release: (word: string) => project.write(`bin/hold.${word}.go`, ""),
    /** The words that `mark` has really run with. */
    marks: () => read("bin/mark.log").split("\n").slice(0, -1),
  };
}

export function gone(pid: number) {
  return eventually(() => !isAlive(pid), `process ${pid} to end`);
}

/** Starts a server on either transport and connects to it. */
export async function connectOver(transport: string, project, args: string[], options) {
  if (transport === "stdio") return await connectStdio(project, args, options);
  const server = await startHttp(project, args);
  const mcp = await connectHttp(server.url, options).catch(async (thrown) => {
    await server.stop();
    throw thrown;
  });
  const close = () => mcp.client.close().finally(server.stop);
  return { ...server, ...mcp, [Symbol.asyncDispose]: close };
}

/** The parameters of a call as revision 2026-07-28 writes them, for tests that speak it by hand. */
export function modernCall(name: string, args: object, extra: object = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "by-hand", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  return { name, arguments: args, _meta, ...extra };
}

/** Posts such a call, and gives its result. */
export async function postCall(url: string, token: string, params) {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "authorization": `Bearer ${token}`,
      "content-type": "application/json",
      "accept": "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": params.name,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  return JSON.parse(/\{.*\}/.exec(await response.text())![0]).result;
}

export const ALICE = "alice-0123456789abcdef";
export const BOB = "bob-0123456789abcdef";
export const TOKENS = {
  "tokens.toml": `version = 1\n[tokens]\n"${ALICE}" = "alice"\n"${BOB}" = "bob"\n`,
};
