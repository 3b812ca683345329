/** The run stage: the one place that hands a plan to a backend, and only against a permit. */
import { failed } from "../backends/failure.ts";
import type { Outcome, RunContext } from "../backends/runner.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { discardOutput, prepareOutput } from "../evidence/store.ts";
import { type Grant, Permit } from "./authorize.ts";
import type { CallContext } from "./context.ts";
import type { CallPlan } from "./plan.ts";
import { recordIntent } from "./record.ts";

/** A call that has run. */
export interface Ran {
  readonly plan: CallPlan;
  readonly outcome: Outcome;
  readonly startedAt: number;
  readonly durationMs: number;
}

export function cancelledBeforeStart(): ToolCladError {
  return new ToolCladError("cancelled", "the call was cancelled before it started");
}

/** A backend refuses only if it sent nothing. After any other failure, no one can say. */
function unknownOutcome(thrown: unknown): Outcome {
  if (thrown instanceof ToolCladError) throw thrown;
  return failed({
    status: "error",
    error: `the tool may have run, but then: ${messageOf(thrown)}`,
  });
}

async function carryOut({ plan, approver }: Grant, context: CallContext): Promise<Outcome> {
  const { signal, onProgress, workplace: { runners } } = context;
  if (plan.children) return plan.children.run(approver);
  const connections = plan.remote && await runners.connections();
  const watch: RunContext["watch"] = context.watch && ((soFar) => context.watch!(plan, soFar));
  return plan.request.outcome ?? runners.peek(plan.operation.backend)!
    .run(plan, { signal, onProgress, connections, watch, resolver: plan.snapshot.resolver });
}

export async function run(permit: Permit, context: CallContext): Promise<Ran> {
  const grant = Permit.redeem(permit);
  const { plan } = grant;
  const { signal } = context;
  if (signal?.aborted) throw cancelledBeforeStart();
  prepareOutput(plan);
  try {
    await recordIntent(grant);
    context.onStart?.(plan.scanId);
    const [startedAt, began] = [Date.now(), performance.now()];
    const outcome = await carryOut(grant, context).catch(unknownOutcome);
    context.onOutcome?.(plan, outcome);
    return { plan, outcome, startedAt, durationMs: performance.now() - began };
  } catch (thrown) {
    discardOutput(plan);
    throw thrown;
  }
}
