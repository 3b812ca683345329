/** The library's MCP server. The protocol's code is loaded with the first request. */
import { ToolCladError } from "../core/errors.ts";
import { OpenToolbox } from "../toolbox/toolbox.ts";
import type { Toolbox } from "../toolbox/types.ts";
import type { McpHandler, McpHandlerOptions } from "./library_types.ts";
import { checkOptions } from "./options.ts";
import { DEFAULT_LIMITS } from "./settings.ts";

const OPTIONS = [
  ...["authenticate", "log", "allowedOrigins", "only", "except", "pin"],
  ...["approvals", "replies", "discover", ...Object.keys(DEFAULT_LIMITS)],
];

/**
 * Serves a toolbox over MCP from inside your own server, callback tools included.
 *
 * ```ts
 * const handler = createMcpHandler(await openToolbox("tools"), { authenticate: nameOfUser });
 * Deno.serve(handler);
 * ```
 */
export function createMcpHandler(toolbox: Toolbox, options: McpHandlerOptions): McpHandler {
  if (!(toolbox instanceof OpenToolbox)) {
    throw new ToolCladError("usage", "createMcpHandler takes what openToolbox resolved to");
  }
  checkOptions(options ?? {}, OPTIONS, "createMcpHandler");
  if (typeof options?.authenticate !== "function") {
    const needs = "authenticate, a function that gives the caller's name for a request";
    throw new ToolCladError("usage", `createMcpHandler needs ${needs}`);
  }
  let opening: Promise<McpHandler> | undefined;
  let isClosed = false;
  const open = (): Promise<McpHandler> =>
    opening ??= import("./embedded.ts").then(({ embed }) => embed(toolbox, options))
      .catch((thrown) => {
        // The database of [state] may yet be mended.
        if (!isClosed) opening = undefined;
        throw thrown;
      });
  const handle = (request: Request): Promise<Response> =>
    open().then(
      (handler) => handler(request),
      async (thrown) => (await import("./embedded.ts")).failure(thrown, options),
    );
  return Object.assign(handle, {
    reload: async () => (await open()).reload(),
    close() {
      isClosed = true;
      return open().then((handler) => handler.close(), () => {});
    },
  });
}
