/** A server with named approvers. Each caller's token is made from its name. */
import assert from "node:assert/strict";
import { connectHttp, startHttp } from "../support/mcp_client.ts";
import type { Tree } from "../support/project.ts";
import { serveProject } from "./serve_fixture.ts";

const CALLERS = ["agent", "alice", "bob", "reader", "outsider", "group:sre"];

export const tokenOf = (name: string) => `${name.replace(":", "-")}-0123456789abcdef`;

export function tokenFile(names = CALLERS) {
  return `version = 1\n[tokens]\n${names.map((n) => `"${tokenOf(n)}" = "${n}"\n`).join("")}`;
}

export function teamConfig(more = "", sre = ["agent", "alice"]) {
  return `[serve.groups]\nsre = ${JSON.stringify(sre)}\n` +
    `[approvals]\napprovers = ["group:sre", "bob"]\nreaders = ["reader"]\n${more}\n`;
}

export async function startTeam(files: Tree = {}, env: Record<string, string> = {}) {
  const project = serveProject({
    "tokens.toml": tokenFile(),
    "toolclad.toml": teamConfig(),
    ...files,
  });
  const flags = ["--token-file", "tokens.toml", "--watch", "--job-after", "0.5"];
  const server = await startHttp(project, flags, { env });
  const { origin } = new URL(server.url);
  const agent = await connectHttp(server.url, {
    token: tokenOf("agent"),
    onElicit: () => ({ action: "accept", content: { approve: true } }),
  });
  async function api(who: string | undefined, path: string, init: RequestInit = {}) {
    const headers = { ...who && { authorization: `Bearer ${tokenOf(who)}` }, ...init.headers };
    const response = await fetch(`${origin}/api/${path}`, { ...init, headers });
    return { status: response.status, headers: response.headers, json: await response.json() };
  }
  /** Makes a call that needs approval, and gives its request's id and a way to await its end. */
  async function askWith(tool: string, args: object) {
    const job = await agent.call(tool, args);
    assert.ok(job.data?.approval_id, job.text);
    return { id: job.data.approval_id, hint: job.data.hint, end: () => agent.finish(job), job };
  }
  return {
    project,
    server,
    origin,
    agent,
    api,
    askWith,
    ask: (word: string, tool = "mark") => askWith(tool, { word }),
    answer: (who: string | undefined, id: string, verb = "grant", reason?: string) =>
      api(who, `approvals/${id}/${verb}`, {
        method: "POST",
        body: reason && JSON.stringify({ reason }),
      }),
    async [Symbol.asyncDispose]() {
      await agent.client.close();
      await server.stop();
      project[Symbol.dispose]();
    },
  };
}
