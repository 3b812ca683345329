/** The stages, joined. Every call takes this one way through, whoever makes it. */
import { hasNamesToResolve, resolveArgs, resolveArgsSync } from "../core/args/resolve.ts";
import { checkArgs } from "../core/args/validate.ts";
import { untilAborted } from "../core/async.ts";
import type { Outcome, Permit, Plan } from "../core/call.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { createRedactor } from "../output/redact/redactor.ts";
import { discardOutput, prepareOutput } from "../evidence/store.ts";
import { askGate, permit, rule } from "./authorize.ts";
import { approveGate, defaultGate, type Gate } from "../policy/gate.ts";
import { withoutSystemError } from "../project/as_refusal.ts";
import type { Backends } from "./run.ts";
import { dryRunOf } from "./describe.ts";
import { newIdentity, planCall } from "./plan.ts";
import { recordIntent, recordRefusal, recordResult } from "./record.ts";
import { seal, type Timing } from "./finalize.ts";
import { policiesOf, type Setting } from "../project/snapshot.ts";
import type { CallOptions } from "../toolbox/types.ts";

/** A call's options, with those that only toolclad's own commands set. */
export interface InternalCallOptions extends CallOptions {
  /** The setting as it now is, where a reload can replace it while the call waits. */
  readonly latestSetting?: (() => Setting) | undefined;
  /** Told when the call has been allowed and recorded, and the tool is about to start. */
  readonly onStart?: ((scanId: string) => void) | undefined;
}

export function gateOf({ gate, approve }: CallOptions): Gate {
  if (gate && approve) throw new ToolCladError("usage", "give either gate or approve, not both");
  return gate ?? (approve === true ? approveGate : defaultGate);
}

/** The operation of a manifest that is called once, with nothing kept open afterwards. */
export function oneShot({ backend, operations, manifest }: Contract): Operation {
  if (backend !== "session" && backend !== "browser") return operations[0]!;
  throw new ToolCladError(
    "not_executable",
    `${backend} mode is parsed but not yet executable in the reference implementation; toolclad runs ` +
      `it through 'toolclad session ${manifest.tool.name}', 'toolclad serve' or openToolbox(), not as a single call`,
  );
}

function cancelled(): ToolCladError {
  return new ToolCladError("cancelled", "the call was cancelled before it started");
}

async function start(
  allowed: Permit,
  setting: Setting,
  backends: Backends,
  { signal, onProgress, onStart }: InternalCallOptions,
): Promise<[Outcome, Timing]> {
  if (signal?.aborted) throw cancelled();
  prepareOutput(allowed.plan);
  try {
    if (setting.ledger) await recordIntent(setting, allowed);
    onStart?.(allowed.plan.scanId);
    const [startedAt, began] = [Date.now(), performance.now()];
    const outcome = await backends.run(allowed, { signal, onProgress, resolver: setting.resolver });
    return [outcome, { startedAt, durationMs: performance.now() - began }];
  } catch (thrown) {
    discardOutput(allowed.plan);
    throw thrown;
  }
}

/** A policy, a gate or a backend may have quoted a secret in its refusal. */
function withoutSecrets(thrown: unknown, plan: Plan | undefined): unknown {
  if (thrown instanceof ToolCladError && plan) {
    const redactor = createRedactor(plan.secrets);
    const clean = (key: string): unknown => redactor.value(Reflect.get(thrown, key));
    for (const key of ["message", "stack", "reason", "problems"]) {
      if (key in thrown) Reflect.set(thrown, key, clean(key));
    }
  }
  return thrown;
}

export async function callOperation(
  operation: Operation,
  args: unknown,
  setting: Setting,
  backends: Backends,
  options: InternalCallOptions,
): Promise<Envelope | DryRun> {
  const { signal, dryRun } = options;
  const gate = gateOf(options);
  const identity = newIdentity(options.principal);
  let plan: Plan | undefined;
  let allowed: Permit;
  let ran: [Outcome, Timing];
  try {
    const checked = checkArgs(operation, args, setting);
    const valid = hasNamesToResolve(checked)
      ? await untilAborted(resolveArgs(checked, setting.resolver), signal)
      : resolveArgsSync(checked);
    const planned = plan = planCall(operation, valid, setting, identity);
    const policies = await policiesOf(setting);
    const ruling = rule(planned, policies, policies && backends.pageState(planned));
    const preview = (): DryRun => dryRunOf(planned, ruling.authorization);
    if (dryRun) return preview();
    backends.requireRunnable(operation);
    const answer = askGate(planned, ruling, gate, { preview, signal });
    allowed = permit(
      planned,
      ruling,
      answer instanceof Promise ? await untilAborted(answer, signal) : await answer,
    );
    const latest = options.latestSetting?.() ?? setting;
    if (latest !== setting) {
      // A call that waited for a person or a slot must not outlive the policy that allowed it.
      const now = rule(planned, await policiesOf(latest), backends.pageState(planned));
      allowed = permit(planned, now, { allowed: true, approver: allowed.approver });
    }
    ran = await start(allowed, setting, backends, options);
  } catch (thrown) {
    const aborted = signal?.aborted && thrown === signal.reason;
    const error = withoutSecrets(aborted ? cancelled() : withoutSystemError(thrown), plan);
    if (error instanceof ToolCladError && setting.ledger && !dryRun) {
      await recordRefusal(setting, { ...identity, tool: operation.name, operation, args }, error);
    }
    throw error;
  }
  const sealed = await seal(allowed.plan, ...ran);
  return setting.ledger ? await recordResult(setting, allowed, sealed) : sealed.envelope;
}
