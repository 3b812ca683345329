import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { pidNamespace } from "../../process/proc.ts";
import type { ApprovalAnswer, ApprovalRequest } from "./store.ts";

/** `abandoned`: the process that waited is gone. */
export type ApprovalState = "pending" | "abandoned" | ApprovalAnswer["outcome"];

/** A date that cannot be read has passed. */
export function hasExpired(request: Pick<ApprovalRequest, "expires_at">): boolean {
  return !(Date.now() < Date.parse(request.expires_at));
}

/** Why a grant is too old for its call to start now, if it is. */
export function staleGrant(
  request: Pick<ApprovalRequest, "id" | "expires_at">,
): string | undefined {
  if (!hasExpired(request)) return undefined;
  return `the grant of request ${request.id} expired at ${request.expires_at}, before the call's turn`;
}

/** The state of a request that has no answer. */
export function unansweredState(request: ApprovalRequest): ApprovalState {
  if (hasExpired(request)) return "expired";
  // From another container the pid says nothing, and only expiry ends the request.
  const gone = request.pid_namespace === pidNamespace() && !platform.kill(request.pid, 0);
  return gone ? "abandoned" : "pending";
}

/** Such as "denied by ops: not today". */
export function describeAnswer({ outcome, by, reason }: ApprovalAnswer): string {
  return visible(`${outcome}${by ? ` by ${by}` : ""}${reason ? `: ${reason}` : ""}`);
}
