import { isTable } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { shorten } from "./budget.ts";
import { compactData } from "./compact.ts";
import type { CallToolResult } from "../sdk.ts";

/** The same data as text and as structured content, since clients differ in which they show. */
export function dataReply(data: object, isError = false): CallToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(data) }],
    structuredContent: data as Record<string, unknown>,
    ...isError && { isError },
  };
}

export function textReply(text: string, isError = false): CallToolResult {
  return { content: [{ type: "text", text }], ...isError && { isError } };
}

/** A reply of the server's own, such as a job's state, in the form that was asked for. */
export function inStyle<Reply extends object>(
  reply: Reply,
  compact: boolean,
): Reply | CallToolResult {
  const { structuredContent: data, isError } = reply as Partial<CallToolResult>;
  // An envelope is already compact, unless the style has changed while its job ran.
  if (!compact || !isTable(data) || "results" in data || "result_handle" in data) return reply;
  return textReply(compactData(data), isError);
}

/** A refusal has no envelope. Anything else that was thrown is for the operator's eyes only. */
export function refusalText(thrown: unknown, budget: number): string {
  const text = thrown instanceof ToolCladError
    ? `Refused (${thrown.code}): ${thrown.message}`
    : "The server failed while handling this call; the cause is in its log.";
  return shorten(text, budget);
}

export function refusalReply(thrown: unknown, budget: number): CallToolResult {
  return textReply(refusalText(thrown, budget), true);
}
