/** The authorize stage: the only maker of a `Permit`. */
import type { Permit, Plan } from "../core/call.ts";
import type { Table } from "../core/data.ts";
import type { Authorization, DryRun } from "../core/envelope.ts";
import { PolicyGateError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import type { Policies } from "../policy/cedar/policies.ts";
import { approvalDemand, defaultGate, type Gate, type GateDecision } from "../policy/gate.ts";

/** What Cedar and the manifest say of a plan, before anyone is asked. */
export interface Ruling {
  readonly authorization: Authorization;
  /** Whether it is the manifest that demands approval, rather than only a policy. */
  readonly demanded: boolean;
}

export function rule(plan: Plan, policies?: Policies, pageState?: Table<unknown>): Ruling {
  const { operation, principal, args } = plan;
  const demand = approvalDemand(operation.humanApproval, operation.riskTier);
  const demanded = demand !== undefined;
  const byManifest: Authorization = demanded
    ? { decision: "needs_approval", reason: demand }
    : { decision: "allow" };
  if (!policies) return { authorization: byManifest, demanded };

  const ask = (approved: boolean): ReturnType<Policies["decide"]> =>
    policies.decide({ principal, operation, args: args.values, approved, pageState });
  const first = ask(demanded);
  if (first.allowed) {
    return { authorization: { ...byManifest, policies: first.policies }, demanded };
  }
  const ifApproved = demanded || first.failed ? first : ask(true);
  const named = (ids: string[]): string => `Cedar policy ${ids.map(quoted).join(", ")}`;
  const authorization: Authorization = ifApproved.allowed
    ? {
      decision: "needs_approval",
      reason: first.policies.length > 0
        ? `${named(first.policies)} forbids it without approval`
        : `${named(ifApproved.policies)} permits it only with approval`,
      policies: ifApproved.policies,
    }
    : {
      decision: "deny",
      reason: ifApproved.reason ?? "no policy permits it",
      policies: ifApproved.policies,
    };
  return { authorization, demanded };
}

/** Asks the gate, unless Cedar has denied the call. The answer goes to {@link permit}. */
export function askGate(
  plan: Plan,
  { authorization }: Ruling,
  gate: Gate,
  context: { preview(): DryRun; signal: AbortSignal | undefined },
): GateDecision | Promise<GateDecision> {
  if (authorization.decision === "deny") throw new PolicyGateError(authorization.reason!);
  const approvalReason = authorization.reason;
  if (gate === defaultGate && approvalReason !== undefined) {
    const how = "pass --approve, or in the library approve: true or a gate";
    throw new PolicyGateError(`${approvalReason}; ${how}`, "approval_required");
  }
  return gate(plan.operation.contract.manifest, plan.args.values, { ...context, approvalReason });
}

export function permit(plan: Plan, { authorization, demanded }: Ruling, answer: unknown): Permit {
  const { allowed, reason, approver } = (answer ?? {}) as Partial<GateDecision>;
  if (authorization.decision === "deny") throw new PolicyGateError(authorization.reason!);
  if (allowed !== true) {
    throw new PolicyGateError(String(reason ?? "the gate did not allow the call"));
  }
  if (approver !== undefined && (typeof approver !== "string" || approver === "")) {
    throw new PolicyGateError("the gate's approver must be a name: a string that is not empty");
  }
  // A gate that predates the policy knows nothing of its demand, so a plain allow does not meet it.
  if (authorization.decision === "needs_approval" && !demanded && approver === undefined) {
    const how = "a gate meets that with GateDecision.approve(name)";
    throw new PolicyGateError(`${authorization.reason}; ${how}`, "approval_required");
  }
  const { policies } = authorization;
  return { plan, approver: approver ?? (demanded ? "gate" : undefined), policies } as Permit;
}
