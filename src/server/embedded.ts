/** The server inside another program, which has the socket and knows who is calling. */
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import type { Caller } from "./auth/caller.ts";
import type { McpHandler, McpHandlerOptions } from "./library_types.ts";
import type { Log } from "./log.ts";
import { openServerState } from "./open_state.ts";
import { reportLoad } from "./report.ts";
import { Service } from "./service.ts";
import { DEFAULT_LIMITS, type Settings } from "./settings.ts";
import { badRequest, internalError } from "./transport/http_error.ts";
import { openMcp } from "./transport/mcp_http.ts";
import { startUpkeep } from "./upkeep.ts";

function logTo(write: McpHandlerOptions["log"]): Log {
  const at = (level: string): Log["info"] => (event, fields) => {
    const entry = { time: new Date().toISOString(), level, event, ...fields };
    try {
      if (write) write(entry);
      else if (level === "error") console.error(JSON.stringify(entry));
    } catch { /* A fault of the host's logger is no fault of the call. */ }
  };
  return {
    info: at("info"),
    warn: at("warn"),
    error: at("error"),
    flushed: () => Promise.resolve(),
  };
}

/** Anything but a name refuses, so that a mistake such as `false` or `""` lets no one in. */
function callerOf(answer: unknown): Caller | undefined {
  const { name, groups = [] } = typeof answer === "string"
    ? { name: answer, groups: [] }
    : Object(answer);
  const valid = typeof name === "string" && name !== "" && typeof answer !== "function" &&
    !(answer instanceof Error) && Array.isArray(groups) &&
    groups.every((group) => typeof group === "string");
  return valid ? { name, groups } : undefined;
}

/** The answer when the handler could not be opened. */
export function failure(thrown: unknown, options: McpHandlerOptions): Response {
  return internalError(logTo(options.log), thrown);
}

export async function embed(toolbox: OpenToolbox, options: McpHandlerOptions): Promise<McpHandler> {
  const { authenticate, allowedOrigins = [], log: write, ...chosen } = options;
  const settings: Settings = {
    ...{ ...DEFAULT_LIMITS, only: [], except: [], approvals: "elicit" },
    ...Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined)),
    ...{ watch: false, drainSeconds: 0, principal: "local", http: undefined },
    hasHandler: (tool) => toolbox.runners.hasHandler(tool),
  };
  const log = logTo(write);
  const state = await openServerState(() => toolbox.project(), log);
  const service = new Service(toolbox, settings, log, state);
  const mcp = openMcp(service, settings.maxRequestBytes, log);
  reportLoad(toolbox, service.listing.catalog, log);
  const { ledger } = toolbox.snapshot();
  const upkeep = ledger ? await startUpkeep(() => toolbox.project().config, log) : undefined;

  async function handle(request: Request): Promise<Response> {
    // With cookies, any page could otherwise call as the person who is looking at it.
    const origin = request.headers.get("origin");
    if (origin !== null && !allowedOrigins.includes(origin)) {
      return badRequest(log, 403, "this Origin is not allowed: add it to allowedOrigins");
    }
    try {
      const answer = await authenticate(request);
      if (answer instanceof Response) return answer;
      const caller = callerOf(answer);
      if (caller) return await mcp.handle(request, caller);
      return badRequest(log, 401, "the caller is not known", { "www-authenticate": "Bearer" });
    } catch (thrown) {
      return internalError(log, thrown);
    }
  }

  return Object.assign(handle, {
    async reload() {
      if (await service.reload()) mcp.announce();
      reportLoad(toolbox, service.listing.catalog, log);
    },
    async close() {
      await Promise.all([service.stop(), upkeep?.stop()]);
      // The replies of the calls that have just ended are still on their way to the transport.
      await new Promise((resolve) => setTimeout(resolve));
      await Promise.all([mcp.close(), service.desk.close()]);
      await state.close();
    },
  });
}
