/** The library's MCP server. The protocol's code is loaded with the first request. */
import { ToolCladError } from "../core/errors.ts";
import { refuseUnknownOptions } from "../core/options.ts";
import { DISCOVERY, REPLIES } from "../project/config/replies.ts";
import { OpenToolbox } from "../toolbox/toolbox.ts";
import type { Toolbox } from "../toolbox/types.ts";
import type { McpHandler, McpHandlerOptions } from "./library_types.ts";
import { DEFAULT_LIMITS, LEAST_LIMITS } from "./settings.ts";

const LISTS = ["allowedOrigins", "only", "except", "pin"] as const;
const CHOICES = { approvals: ["elicit", "queue"], replies: REPLIES, discover: DISCOVERY };
const OPTIONS = ["authenticate", "log", ...LISTS, ...Object.keys(CHOICES)];

function checkOptions(options: McpHandlerOptions): void {
  const refuse = (rule: string): never => {
    throw new ToolCladError("usage", `createMcpHandler ${rule}`);
  };
  refuseUnknownOptions(
    options ?? {},
    [...OPTIONS, ...Object.keys(DEFAULT_LIMITS)],
    "createMcpHandler",
  );
  if (typeof options?.authenticate !== "function") {
    refuse("needs authenticate, a function that gives the caller's name for a request");
  }
  for (const key of LISTS) {
    if (!Array.isArray(options[key] ?? [])) refuse(`takes a list as ${key}`);
  }
  for (const [key, words] of Object.entries<readonly string[]>(CHOICES)) {
    const given = options[key as keyof typeof CHOICES] ?? words[0]!;
    if (!words.includes(given)) refuse(`takes one of ${words.join(", ")} as ${key}`);
  }
  for (const [key, least] of Object.entries(LEAST_LIMITS)) {
    const value = options[key as keyof typeof LEAST_LIMITS] ?? least;
    const most = key === "jobAfterSeconds" ? 999_999 : 999_999_999;
    if (!Number.isFinite(value) || value < least || value > most) {
      refuse(`takes a number from ${least} to ${most} as ${key}`);
    }
  }
}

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
  checkOptions(options);
  let opening: Promise<McpHandler> | undefined;
  const open = (): Promise<McpHandler> =>
    opening ??= import("./embedded.ts").then(({ embed }) => embed(toolbox, options));
  return Object.assign(async (request: Request) => (await open())(request), {
    reload: async () => (await open()).reload(),
    close: async () => (await open()).close(),
  });
}
