/** The `[mcp]` backend: calls a tool of another MCP server. */
import { anySignal, startDeadline } from "../../core/async.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { CANCELLED, failed, timedOutAfter } from "../failure.ts";
import type { Progress, Runner } from "../runner.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import type { McpRequest } from "./plan.ts";
import { outcomeOf } from "./result.ts";

export type { ServerAddress } from "./connection.ts";
export { listServerTools, type ServerTool } from "./list_tools.ts";

export function createRunner(): Runner<McpRequest> {
  const connections = new Connections();
  const closed = new AbortController();
  return {
    async run(plan, { signal, onProgress }) {
      const { request, timeoutMs } = plan;
      const stop = anySignal(signal, closed.signal);
      const deadline = startDeadline(timeoutMs, stop.signal);
      const report = onProgress &&
        (({ progress, total, message }: Progress) => onProgress({ progress, total, message }));
      let used: Connection | undefined;
      try {
        const result = await connections.use(
          request,
          plan.evidenceRoot,
          deadline.signal,
          (connection) => (used = connection).call(request, deadline.signal, report),
        );
        return outcomeOf(result, plan.maxBytes);
      } catch (thrown) {
        if (thrown instanceof ToolCladError) throw thrown;
        if (deadline.expired()) return failed(timedOutAfter(timeoutMs));
        if (stop.signal.aborted) return failed(CANCELLED);
        const reason = used?.explain(thrown) ?? messageOf(thrown);
        return failed({
          status: "error",
          error: `MCP server ${quoted(request.server)}: ${reason}`,
        });
      } finally {
        deadline.dispose();
        stop.dispose();
      }
    },
    close() {
      closed.abort();
      return connections.close();
    },
  };
}
