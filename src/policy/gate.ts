import type { ArgValues } from "../core/args/spec.ts";
import type { DryRun } from "../core/envelope.ts";
import type { RiskTier } from "../core/risk.ts";
import type { Manifest } from "../manifest/keys.ts";

/** A gate's answer. Anything but `allowed: true` denies. */
export interface GateDecision {
  readonly allowed: boolean;
  readonly reason?: string | undefined;
  /** The person who approved. A policy that demands approval is met only if this is set. */
  readonly approver?: string | undefined;
}

/** Makes a gate's answers. */
export const GateDecision = {
  allow: (): GateDecision => ({ allowed: true }),
  /** Allows the call on a person's word. The ledger records the name. */
  approve: (approver: string): GateDecision => ({ allowed: true, approver }),
  deny: (reason: string): GateDecision => ({ allowed: false, reason }),
} as const;

/** What a gate can know about the call beyond its manifest and arguments. */
export interface GateContext {
  /** Why a person must approve this call, if the manifest or a policy demands it. */
  readonly approvalReason: string | undefined;
  /** Exactly what would run. */
  preview(): DryRun;
  readonly signal: AbortSignal | undefined;
}

/** Decides whether a validated call may run. It is not asked about a call that Cedar denies. */
export type Gate = (
  manifest: Manifest,
  args: ArgValues,
  context: GateContext,
) => GateDecision | Promise<GateDecision>;

/** Why a tool with these settings needs approval, if it does. */
export function approvalDemand(humanApproval: boolean, riskTier: RiskTier): string | undefined {
  if (humanApproval) return "manifest requires human approval (human_approval = true)";
  if (riskTier === "high" || riskTier === "critical") {
    return `risk_tier '${riskTier}' requires explicit approval`;
  }
  return undefined;
}

/** Denies whatever needs approval, and allows the rest. */
export function defaultGate(
  manifest: Manifest,
  _args?: ArgValues,
  context?: GateContext,
): GateDecision {
  const reason = context?.approvalReason ??
    approvalDemand(manifest.tool.human_approval, manifest.tool.risk_tier);
  return reason === undefined ? GateDecision.allow() : GateDecision.deny(reason);
}

/** Approves every call, as `approve: true` does. */
export function approveGate(): GateDecision {
  return GateDecision.approve("operator");
}
