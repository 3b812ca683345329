import type { DryRun } from "../../core/envelope.ts";
import { messageOf } from "../../core/errors.ts";
import { pause } from "../../core/waiting.ts";
import { platform } from "../../platform/mod.ts";
import { pidNamespace } from "../../process/proc.ts";
import { describeAnswer, hasExpired, staleGrant } from "./state.ts";
import {
  APPROVAL_VERSION,
  type ApprovalAnswer,
  type ApprovalRequest,
  ApprovalStore,
} from "./store.ts";
import { type Gate, GateDecision } from "../gate.ts";
import { lapsing } from "../verdict.ts";

export interface QueueOptions {
  readonly evidenceRoot: string;
  /** Called once the request can be granted. */
  readonly onWaiting?: ((id: string, request: ApprovalRequest) => void) | undefined;
  readonly onSettled?: ((request: ApprovalRequest, answer: ApprovalAnswer) => void) | undefined;
  /** How long a request, and so a grant, lasts. */
  readonly lifetimeMs?: number | undefined;
}

export const LIFETIME_MS = 15 * 60 * 1000;
const POLL_MS = 100;

function newRequest(plan: DryRun, lifetimeMs: number): ApprovalRequest {
  const now = Date.now();
  return {
    approval_version: APPROVAL_VERSION,
    id: platform.randomHex(6),
    requested_at: new Date(now).toISOString(),
    expires_at: new Date(now + lifetimeMs).toISOString(),
    pid: platform.pid,
    pid_namespace: pidNamespace(),
    plan,
  };
}

async function awaitAnswer(
  store: ApprovalStore,
  request: ApprovalRequest,
  signal: AbortSignal | undefined,
): Promise<GateDecision> {
  const refuse = (why: string): GateDecision =>
    GateDecision.deny(`approval request ${request.id} ${why}`);
  for (;; await pause(POLL_MS, signal)) {
    // These come before the answer: a grant that is picked up too late is no grant.
    if (signal?.aborted) {
      store.settle(request, { outcome: "cancelled" });
      return refuse("was cancelled");
    }
    if (hasExpired(request)) {
      store.settle(request, { outcome: "expired" });
      return refuse(`expired at ${request.expires_at}; call again to file another`);
    }
    const answer = store.answer(request.id);
    if (!answer) continue;
    if (answer.outcome !== "granted") return refuse(`was ${describeAnswer(answer)}`);
    const fits = answer.fingerprint === request.plan.fingerprint;
    if (fits && typeof answer.by === "string" && answer.by) return GateDecision.approve(answer.by);
    return refuse("has a grant that is for another call or names no approver");
  }
}

/** A gate that parks each call that needs approval until `toolclad approvals` answers it. */
export function queueGate(options: QueueOptions): Gate {
  return async (_manifest, _args, context) => {
    if (context.approvalReason === undefined) return GateDecision.allow();
    const request = newRequest(context.preview(), options.lifetimeMs ?? LIFETIME_MS);
    try {
      const store = new ApprovalStore(options.evidenceRoot, { create: true });
      store.sweep();
      store.file(request);
      try {
        options.onWaiting?.(request.id, request);
        const decision = await awaitAnswer(store, request, context.signal);
        const answer = store.answer(request.id);
        // A grant that came too late, or for another call, is no news to pass on.
        if (answer && decision.allowed === (answer.outcome === "granted")) {
          options.onSettled?.(request, answer);
        }
        return lapsing(decision, () => staleGrant(request));
      } finally {
        store.withdraw(request.id);
      }
    } catch (thrown) {
      return GateDecision.deny(`the approval queue cannot be used: ${messageOf(thrown)}`);
    }
  };
}
