import { startDeadline, untilAborted } from "../../core/async.ts";
import { waitAtMost } from "../../core/waiting.ts";
import type { Progress } from "../runner.ts";
import type { Table } from "../../core/data.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import type { HeldReport } from "../../process/sandbox/confinement.ts";
import { VERSION } from "../../version.ts";
import { lastLines } from "../excerpt.ts";
import { HttpTransport } from "./http_transport.ts";
import type { McpRequest } from "./plan.ts";
import { type CallToolResult, Client, ProtocolError, type Tool } from "./sdk.ts";
import { StdioTransport } from "./stdio_transport.ts";

/** How to reach a server: one of the two. */
export type ServerAddress = Pick<McpRequest, "launch" | "remote">;

/** Our own signals carry the deadlines; this only switches off the client's 60 seconds. */
const NO_TIMEOUT = 2 ** 31 - 1;
const PING_MS = 2000;
const GOODBYE_MS = 1000;

function transportTo(address: ServerAddress, evidenceRoot: string): StdioTransport | HttpTransport {
  if (address.launch) return new StdioTransport(address.launch, evidenceRoot);
  if (address.remote) return new HttpTransport(address.remote.url, address.remote.headers);
  throw new ToolCladError("invalid_config", "an MCP server needs either 'exec' or 'url'");
}

/** A client of one server. It starts to connect at once. */
export class Connection {
  state: "connecting" | "open" | "closed" = "connecting";
  // No capabilities: a server is given no roots, and may not sample or ask the user.
  readonly #client = new Client({ name: "toolclad", version: VERSION });
  readonly #transport: StdioTransport | HttpTransport;
  readonly #ready: Promise<void>;
  #closing: Promise<void> | undefined;

  constructor(address: ServerAddress, evidenceRoot: string) {
    this.#transport = transportTo(address, evidenceRoot);
    this.#client.onclose = () => this.state = "closed";
    this.#ready = this.#client.connect(this.#transport, { timeout: NO_TIMEOUT });
    this.#ready.then(() => {
      if (this.state === "connecting") this.state = "open";
    }, () => this.close());
  }

  /** Sends the call once, whatever happens. */
  async call(
    { tool, args }: { readonly tool: string; readonly args: Table<unknown> },
    signal: AbortSignal,
    onprogress?: (progress: Progress) => void,
  ): Promise<CallToolResult> {
    await untilAborted(this.#ready, signal);
    // `callTool` would add the client's own checks and retries.
    const answer = this.#client.request(
      { method: "tools/call", params: { name: tool, arguments: args } },
      { signal, timeout: NO_TIMEOUT, ...(onprogress && { onprogress }) },
    );
    return await untilAborted(answer, signal) as CallToolResult;
  }

  /** Every page of the server's tools. */
  async tools(signal: AbortSignal): Promise<Tool[]> {
    await untilAborted(this.#ready, signal);
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const listing = this.#client.listTools(undefined, { signal, timeout: NO_TIMEOUT });
    return (await untilAborted(listing, signal)).tools;
  }

  /** Whether the server still answers, if only to say that it does not know `ping`. */
  responds(): Promise<boolean> {
    const { signal, dispose } = startDeadline(PING_MS);
    return untilAborted(this.#client.ping({ signal, timeout: NO_TIMEOUT }), signal)
      .then(() => true, (thrown) => thrown instanceof ProtocolError).finally(dispose);
  }

  /** What a confined server was kept from reaching since the last report. */
  async held(): Promise<HeldReport | undefined> {
    if (this.#transport instanceof StdioTransport) return await this.#transport.network?.report();
  }

  /** Why a request failed, in the best words to be had. */
  explain(thrown: unknown): string {
    if (thrown instanceof ProtocolError) {
      const data = thrown.data === undefined ? "" : JSON.stringify(thrown.data);
      return `error ${thrown.code}: ${thrown.message}${lastLines(data, " ")}`;
    }
    const transport = this.#transport;
    return transport instanceof StdioTransport && transport.failure || messageOf(thrown);
  }

  close(): Promise<void> {
    this.state = "closed";
    return this.#closing ??= this.#sayGoodbye().then(() => this.#transport.close());
  }

  async #sayGoodbye(): Promise<void> {
    if (!(this.#transport instanceof HttpTransport)) return;
    await waitAtMost(GOODBYE_MS, this.#transport.terminateSession());
  }
}
