/** The official MCP client, with connections of its own so that closing it leaves none behind. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Agent, fetch, type RequestInit as AgentInit } from "undici";
import type { Envelope } from "../../mod.ts";

const PATIENCE_MS = 300_000;

export type Revision = 2025 | 2026;

export interface Answer {
  readonly isError: boolean;
  readonly text: string;
  readonly envelope: Envelope | undefined;
}

export interface Caller {
  readonly revision: Revision;
  /** A string is the argument `token`. */
  call(
    tool: string,
    token: string | Record<string, unknown>,
    signal?: AbortSignal,
  ): Promise<Answer>;
  /** Only the 2025 revisions have this. */
  ping(): Promise<unknown>;
  /** Hangs up without a word. */
  close(): Promise<void>;
}

export async function connect(url: string, revision: Revision, bearer?: string): Promise<Caller> {
  // Deno's own fetch now and then keeps the connection of a request that was aborted.
  const dispatcher = new Agent();
  const client = new Client(
    { name: "stress", version: "1" },
    revision === 2026 ? { versionNegotiation: { mode: "auto" } } : {},
  );
  // In 2025 a cancellation is a request of its own. One that overtakes its call is rightly
  // ignored, so it waits until the server has seen all that was sent before it.
  let seen: Promise<unknown> = Promise.resolve();
  function send(input: string | URL, init?: RequestInit): Promise<Response> {
    const go = (): Promise<Response> =>
      fetch(input, { ...init as AgentInit, dispatcher }) as Promise<unknown> as Promise<Response>;
    if (revision === 2026 || init?.method !== "POST") return go();
    const response = String(init.body).includes("notifications/cancelled") ? seen.then(go) : go();
    seen = Promise.allSettled([seen, response]).then(() => {});
    return response;
  }
  const requestInit = { headers: bearer ? { authorization: `Bearer ${bearer}` } : {} };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { fetch: send, requestInit }),
  );
  return {
    revision,
    async call(name, token, signal) {
      const given = typeof token === "string" ? { token } : token;
      const options = { timeout: PATIENCE_MS, ...signal && { signal } };
      const result = await client.callTool({ name, arguments: given }, options);
      const [first] = result.content;
      return {
        isError: result.isError === true,
        text: first?.type === "text" ? first.text : "",
        envelope: result.structuredContent as Envelope | undefined,
      };
    },
    ping: () => client.ping(),
    close: () => seen.then(() => client.close()).finally(() => dispatcher.destroy()),
  };
}
