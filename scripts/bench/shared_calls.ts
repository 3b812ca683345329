/** The calls by which shared state is measured, and the least HTTP client that can make them. */
import assert from "node:assert/strict";
import { echoManifest, manifest } from "./manifests.ts";

const args = { message: { type: "string", required: true } };

/** A project with the three tools, whose settings begin with `config`. */
export function sharedFiles(config: string): Record<string, string> {
  const echo = ["echo", "{message}"];
  return {
    "tools/echo.clad.toml": echoManifest(),
    "tools/rated.clad.toml": manifest("rated", echo, { args }),
    "tools/locked.clad.toml": manifest("locked", echo, { args, tool: { lock: "{message}" } }),
    "toolclad.toml": `${config}[serve.calls_per_minute]\nrated = 100000\n`,
  };
}

const clientInfo = { name: "bench", version: "1" };

async function post(url: string, headers: object, message: object): Promise<[string, Headers]> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "accept": "application/json, text/event-stream",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });
  return [await response.text(), response.headers];
}

let lastId = 0;

async function call(url: string, headers: object, params: object): Promise<void> {
  const message = { id: ++lastId, method: "tools/call", params };
  const [text] = await post(url, headers, message);
  assert.match(text, /"status":"success"/);
}

/** Makes one call at the server with that URL, which shares its state with the first. */
export type Call = (url: string) => Promise<void>;

function modern(name: string): () => Promise<Call> {
  const version = "2026-07-28";
  const headers = { "mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": name };
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientInfo": clientInfo,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name, arguments: { message: "hello" }, _meta };
  return () => Promise.resolve((url) => call(url, headers, params));
}

async function inSession(first: string): Promise<Call> {
  const protocolVersion = "2025-11-25";
  const params = { protocolVersion, capabilities: {}, clientInfo };
  const [, answered] = await post(first, {}, { id: 0, method: "initialize", params });
  const headers = {
    "mcp-session-id": answered.get("mcp-session-id"),
    "mcp-protocol-version": protocolVersion,
  };
  await post(first, headers, { method: "notifications/initialized" });
  return (url) => call(url, headers, { name: "echo", arguments: { message: "hello" } });
}

/** Each kind of call, by its description. */
export const SHARED_CALLS: Record<string, (first: string) => Promise<Call>> = {
  "A plain call": modern("echo"),
  "A call in a 2025 session": inSession,
  "A call with a rate limit": modern("rated"),
  "A call with a lock": modern("locked"),
};
