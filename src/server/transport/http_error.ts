import { messageOf } from "../../core/errors.ts";
import type { Log } from "../log.ts";

/** A refusal at the HTTP layer, in the form that MCP clients show. */
export function httpError(
  status: number,
  message: string,
  headers: Record<string, string> = {},
): Response {
  const body = { jsonrpc: "2.0", id: null, error: { code: -32000, message } };
  return Response.json(body, { status, headers });
}

/** The same, and logged. */
export function badRequest(
  log: Log,
  ...[status, message, headers]: Parameters<typeof httpError>
): Response {
  log.warn("bad_request", { status, message });
  return httpError(status, message, headers);
}

/** The cause is for the log, and not for the caller. */
export function internalError(log: Log, thrown: unknown): Response {
  log.error("internal_error", { message: messageOf(thrown) });
  return httpError(500, "the server failed while handling this request");
}
