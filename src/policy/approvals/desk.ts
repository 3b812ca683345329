/** The approver's side of the queue. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { type ApprovalState, describeAnswer, unansweredState } from "./state.ts";
import {
  APPROVAL_ID,
  type ApprovalAnswer,
  type ApprovalRequest,
  type ApprovalStore,
} from "./store.ts";

/** What is known under one id. A settled request soon leaves only its answer. */
export interface Approval {
  readonly id: string;
  readonly state: ApprovalState;
  readonly request?: ApprovalRequest | undefined;
  readonly answer?: ApprovalAnswer | undefined;
}

function lookUp(store: ApprovalStore, id: string): Approval | undefined {
  const request = store.request(id);
  const answer = store.answer(id);
  const state = answer?.outcome ?? (request && unansweredState(request));
  return state && { id, state, request, answer };
}

/** The requests that can be granted now, oldest first. */
export function pendingRequests(store: ApprovalStore): ApprovalRequest[] {
  return store.requestIds().map((id) => lookUp(store, id))
    .flatMap((approval) => approval?.state === "pending" ? [approval.request!] : [])
    .sort((a, b) => Date.parse(a.requested_at) - Date.parse(b.requested_at));
}

export function findApproval(store: ApprovalStore, id: string): Approval {
  const approval = APPROVAL_ID.test(id) ? lookUp(store, id) : undefined;
  if (approval) return approval;
  const message = `no approval request ${quoted(id)}; toolclad approvals list shows those waiting`;
  throw new ToolCladError("not_found", message);
}

/** The state in words, with who answered and why. */
export function describeState({ state, answer }: Approval): string {
  if (answer) return `${describeAnswer(answer)} (${answer.answered_at})`;
  return state === "abandoned" ? "abandoned: the process that asked has ended" : state;
}

/** Grants or denies a pending request. Throws if it is not pending or another answer wins. */
export function answerRequest(
  store: ApprovalStore,
  id: string,
  verdict: { outcome: "granted" | "denied"; by: string; reason?: string | undefined },
): Required<Approval> {
  const { state, request } = findApproval(store, id);
  const answer = state === "pending" ? store.settle(request!, verdict) : undefined;
  if (answer) return { id, state: answer.outcome, request, answer };
  const now = findApproval(store, id);
  const why = now.state === "pending" ? "someone else is answering it" : describeState(now);
  throw new ToolCladError("not_found", `approval request ${id} is no longer waiting: ${why}`);
}
