/** What a policy sees of the caller's groups, the time and a tool's hints. */
import type { ToolSection } from "../../manifest/tool_keys.ts";
import { type EntityName, GROUP_TYPE, PRINCIPAL_TYPE } from "./names.ts";

export const HINTS_SHAPE = "read_only: Bool, destructive: Bool, idempotent: Bool";
export const TIME_SHAPE = "{ now: datetime, weekday: Long, hour: Long, minute: Long }";

/** A hint that is not declared has its cautious value, as in MCP. */
export function hintsOf(tool: ToolSection): Record<string, boolean> {
  const { read_only = false, destructive = !read_only, idempotent = read_only } = tool;
  return { read_only, destructive, idempotent };
}

/** In UTC. Monday is 1 and Sunday is 7. */
export function timeOf(now = new Date()): {
  now: { __extn: { fn: string; arg: string } };
  weekday: number;
  hour: number;
  minute: number;
} {
  return {
    now: { __extn: { fn: "datetime", arg: now.toISOString() } },
    weekday: now.getUTCDay() || 7,
    hour: now.getUTCHours(),
    minute: now.getUTCMinutes(),
  };
}

export interface Entity {
  readonly uid: EntityName;
  readonly attrs: Record<string, string | boolean>;
  readonly parents: EntityName[];
}

export function callerEntity(name: string, groups: readonly string[] = []): Entity {
  const parents = groups.map((id) => ({ type: GROUP_TYPE, id }));
  return { uid: { type: PRINCIPAL_TYPE, id: name }, attrs: {}, parents };
}
