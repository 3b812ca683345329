/** The wait stage: for the gate, which may ask a person, and then for the call's turn. */
import { untilAborted } from "../core/async.ts";
import type { DryRun } from "../core/envelope.ts";
import { messageOf, PolicyGateError, ToolCladError } from "../core/errors.ts";
import { noApproverGate } from "../policy/approvals/named.ts";
import { approveGate, defaultGate, type Gate, GateDecision } from "../policy/gate.ts";
import { refuseIfDenied } from "../policy/verdict.ts";
import type { Lease } from "../state/state.ts";
import type { Check, Permit, Ruling } from "./authorize.ts";
import type { CallContext } from "./context.ts";
import { dryRunOf } from "./describe.ts";

/** Thrown by a gate that asks its question by ending the call. The answer comes with a new call. */
export class Postponement {}

/** Asks the gate, unless Cedar has denied the call. A gate that fails has not allowed it. */
export function askGate(
  ruling: Omit<Ruling, "permit">,
  gate: Gate | undefined,
  signal?: AbortSignal,
): GateDecision | Promise<GateDecision> {
  const { plan, authorization } = ruling;
  const approvalReason = authorization.reason;
  refuseIfDenied(ruling);
  if (gate === undefined || gate === defaultGate) {
    if (approvalReason === undefined) return GateDecision.allow();
    const how = "pass --approve, or in the library approve: true or a gate";
    throw new PolicyGateError(`${approvalReason}; ${how}`, "approval_required");
  }
  const fail = (thrown: unknown): never => {
    if (thrown instanceof ToolCladError || thrown instanceof Postponement) throw thrown;
    throw Object.assign(new PolicyGateError(`the gate failed: ${messageOf(thrown)}`), {
      cause: thrown,
    });
  };
  try {
    const preview = (): DryRun => dryRunOf(plan, authorization);
    const answer = gate(plan.operation.contract.manifest, plan.args.values, {
      preview,
      signal,
      approvalReason,
    });
    return typeof Object(answer).then === "function" ? Promise.resolve(answer).catch(fail) : answer;
  } catch (thrown) {
    return fail(thrown);
  }
}

/** A call that has waited is checked again, and runs only if it is still what was allowed. */
export async function wait(
  ruling: Ruling,
  context: CallContext,
  check: Check,
  locks: Lease[],
): Promise<Permit> {
  const { signal } = context;
  const needed = ruling.authorization.reason !== undefined;
  const gate = needed && ruling.plan.snapshot.project.config.approvals?.approvers
    ? context.namedApprovers ?? noApproverGate
    : context.gate ?? (needed ? context.approver : undefined);
  const mayBeSlow = gate !== undefined && gate !== approveGate && gate !== defaultGate;
  const hasLock = ruling.plan.operation.tool.lock !== undefined;
  const watchFiles = async (): Promise<() => boolean> =>
    (await import("./recheck.ts")).watchFiles(ruling.plan);
  let filesChanged = mayBeSlow || hasLock ? watchFiles() : undefined;
  await filesChanged;
  const answer = await untilAborted(askGate(ruling, gate, signal), mayBeSlow ? signal : undefined);
  const permit = ruling.permit(answer);
  let waited = mayBeSlow;
  const onWait = (): void => {
    waited = true;
    // A failure is met below, unless the wait fails first.
    (filesChanged ??= watchFiles()).catch(() => {});
  };
  // The lock comes first, so that a call which waits for one holds no slot.
  if (hasLock) await (await import("./lock.ts")).takeLocks(ruling.plan, context, locks, onWait);
  else await context.takeTurn?.(onWait);
  if (!waited) return permit;
  const { recheck } = await import("./recheck.ts");
  const fromDisk = context.resumed || (await filesChanged!)();
  return (await recheck(ruling, check, context.workplace.snapshot(), fromDisk)).permit(answer);
}
