import { startDeadline } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import { lastLines } from "../excerpt.ts";
import { timedOutAfter } from "../failure.ts";
import { Connection, type ServerAddress } from "./connection.ts";
import { HttpStatusError } from "./http_fetch.ts";
import type { Tool } from "./sdk.ts";

/** A tool as its server describes it. Nothing in it has been checked. */
export type ServerTool = Tool;

/**
 * Connects, lists every tool and disconnects. A stdio server gets a scratch folder under
 * `evidenceRoot`, which must exist. Every failure is a `ToolCladError`.
 */
export async function listServerTools(
  address: ServerAddress,
  evidenceRoot: string,
  options: { readonly timeoutMs?: number; readonly signal?: AbortSignal | undefined } = {},
): Promise<ServerTool[]> {
  const { timeoutMs = 60_000, signal } = options;
  const connection = new Connection(address, evidenceRoot);
  const deadline = startDeadline(timeoutMs, signal);
  try {
    return await connection.tools(deadline.signal);
  } catch (thrown) {
    if (thrown instanceof ToolCladError) throw thrown;
    if (signal?.aborted) throw new ToolCladError("cancelled", "cancelled");
    const reason = deadline.expired() ? timedOutAfter(timeoutMs).error : connection.explain(thrown);
    const body = thrown instanceof HttpStatusError && !thrown.body.truncated
      ? lastLines(new TextDecoder().decode(thrown.body.bytes()), ": ")
      : "";
    throw new ToolCladError("io_error", `cannot list the MCP server's tools: ${reason}${body}`);
  } finally {
    deadline.dispose();
    await connection.close();
  }
}
