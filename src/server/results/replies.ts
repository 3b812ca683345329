import { ToolCladError } from "../../core/errors.ts";
import { shorten } from "./budget.ts";
import type { CallToolResult } from "../sdk.ts";

/** The same data as text and as structured content, since clients differ in which they show. */
export function dataReply(data: object, isError = false): CallToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(data) }],
    structuredContent: data as Record<string, unknown>,
    ...isError && { isError },
  };
}

/** A refusal has no envelope. Anything else that was thrown is for the operator's eyes only. */
export function refusalReply(thrown: unknown, budget: number): CallToolResult {
  const text = thrown instanceof ToolCladError
    ? `Refused (${thrown.code}): ${thrown.message}`
    : "The server failed while handling this call; the cause is in its log.";
  return { content: [{ type: "text", text: shorten(text, budget) }], isError: true };
}
