/** What tools and callers are called in Cedar. */
import { ToolCladError } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { quoted, visible } from "../../core/text.ts";

export interface EntityName {
  readonly type: string;
  readonly id: string;
}

export const PRINCIPAL_TYPE = "Agent";
export const GROUP_TYPE = "Group";

const RESERVED = /^(true|false|if|then|else|in|is|like|has|__cedar|Action|Agent)$/;

/** The resource's type, which is also the namespace of the action. */
function resourceType({ tool, name }: Operation): string {
  const type = tool.cedar?.resource ?? "Tool";
  if (type.split("::").every((part) => /^[A-Za-z_]\w*$/.test(part) && !RESERVED.test(part))) {
    return type;
  }
  throw new ToolCladError(
    "invalid_manifest",
    `tool.cedar.resource of ${quoted(name)} is ${quoted(type)}, which cannot name a Cedar type: ` +
      "join plain words with '::', as in PenTest::ScanTarget, and use no Cedar keyword, " +
      "'Action' or 'Agent'",
  );
}

export function resourceOf(operation: Operation): EntityName {
  return { type: resourceType(operation), id: operation.name };
}

export function actionOf(operation: Operation): EntityName {
  const id = operation.tool.cedar?.action ?? operation.name;
  return { type: `${resourceType(operation)}::Action`, id };
}

/** Any text as a Cedar string, whose `\u{...}` escapes are those that `visible` writes. */
export function cedarString(text: string): string {
  return `"${visible(text.replace(/["\\]/g, "\\$&"))}"`;
}

/** An entity as a policy writes it. */
export function entityText({ type, id }: EntityName): string {
  return `${type}::${cedarString(id)}`;
}
