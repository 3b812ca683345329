/** What the manifest and Cedar say of a call, and whether a gate's answer meets it. */
import type { Authorization } from "../core/envelope.ts";
import { PolicyGateError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { Policies, PolicyQuestion } from "./cedar/types.ts";
import { approvalDemand, type GateDecision } from "./gate.ts";

export interface Verdict {
  readonly authorization: Authorization;
  /** Whether it is the manifest that demands approval, rather than only a policy. */
  readonly demanded: boolean;
}

export function judge(question: Omit<PolicyQuestion, "approved">, policies?: Policies): Verdict {
  const demand = approvalDemand(question.operation.humanApproval, question.operation.riskTier);
  const demanded = demand !== undefined;
  const byManifest: Authorization = demanded
    ? { decision: "needs_approval", reason: demand }
    : { decision: "allow" };
  if (!policies) return { authorization: byManifest, demanded };
  const first = policies.decide({ ...question, approved: demanded });
  if (first.allowed) {
    return { authorization: { ...byManifest, policies: first.policies }, demanded };
  }
  const ifApproved = demanded || first.failed
    ? first
    : policies.decide({ ...question, approved: true });
  const named = (ids: string[]): string => `Cedar policy ${ids.map(quoted).join(", ")}`;
  const reason = !ifApproved.allowed
    ? ifApproved.reason ?? "no policy permits it"
    : first.policies.length > 0
    ? `${named(first.policies)} forbids it without approval`
    : `${named(ifApproved.policies)} permits it only with approval`;
  const decision = ifApproved.allowed ? "needs_approval" : "deny";
  return { authorization: { decision, reason, policies: ifApproved.policies }, demanded };
}

export function refuseIfDenied({ authorization: { decision, reason } }: Verdict): void {
  if (decision === "deny") throw new PolicyGateError(reason!);
}

const lapses = new WeakMap<object, () => string | undefined>();

/** A grant that can run out while its call waits for a lock or a slot. `lapse` says why it has. */
export function lapsing(grant: GateDecision, lapse: () => string | undefined): GateDecision {
  lapses.set(grant, lapse);
  return grant;
}

/** Throws unless the verdict and the gate's answer together allow the call. Gives who approved it. */
export function approverOf(verdict: Verdict, answer: unknown): string | undefined {
  const { authorization, demanded } = verdict;
  const { allowed, reason, approver } = (answer ?? {}) as Partial<GateDecision>;
  refuseIfDenied(verdict);
  if (allowed !== true) {
    throw new PolicyGateError(String(reason ?? "the gate did not allow the call"));
  }
  const lapse = lapses.get(answer as object)?.();
  if (lapse !== undefined) throw new PolicyGateError(`${lapse}; call again to file another`);
  if (approver !== undefined && (typeof approver !== "string" || approver === "")) {
    throw new PolicyGateError("the gate's approver must be a name: a string that is not empty");
  }
  // A gate that predates the policy knows nothing of its demand, so a plain allow does not meet it.
  if (authorization.decision === "needs_approval" && !demanded && approver === undefined) {
    const how = "a gate meets that with GateDecision.approve(name)";
    throw new PolicyGateError(`${authorization.reason}; ${how}`, "approval_required");
  }
  return approver ?? (demanded ? "gate" : undefined);
}
