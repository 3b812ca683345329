/** What travels with a call through its stages. */
import type { Planning } from "../backends/backend.ts";
import type { Outcome, OutputSoFar, Plan } from "../backends/runner.ts";
import { anySignal } from "../core/async.ts";
import { ToolCladError } from "../core/errors.ts";
import type { HostGrant } from "../hosts/inventory.ts";
import { platform } from "../platform/mod.ts";
import { approveGate, type Gate } from "../policy/gate.ts";
import type { Snapshot } from "../project/snapshot.ts";
import type { State } from "../state/state.ts";
import type { CallOptions } from "./options.ts";
import { Runners } from "./runners.ts";

/** What toolclad's own commands and its server add to a call. */
export interface CallHooks {
  /** Set when the call is turned away before its tool is looked at. */
  readonly refusal?: ToolCladError | undefined;
  /** A gate that is asked only about a call that needs approval. */
  readonly approver?: Gate | undefined;
  /** The only gate for such a call once `[approvals] approvers` is set. */
  readonly namedApprovers?: Gate | undefined;
  /** Set when the call comes back with a person's answer, and so has already waited. */
  readonly resumed?: boolean | undefined;
  /** Takes the call's place among those that run, and calls `onWait` if it must wait for it. */
  readonly takeTurn?: ((onWait: () => void) => Promise<void>) | undefined;
  /** Takes a lock in a server's state, which is open already. */
  readonly lock?: State["lock"] | undefined;
  /** Told when the call has been allowed and recorded, and the tool is about to start. */
  readonly onStart?: ((scanId: string) => void) | undefined;
  /** The caller's groups by its identity provider, besides those of `[serve.groups]`. */
  readonly groups?: readonly string[] | undefined;
  /** Told when the call has to wait for a lock. */
  readonly onLockWait?: (() => void) | undefined;
  /** Given a way to read a running tool's output so far, which has not been redacted. */
  readonly watch?: ((plan: Plan, soFar: OutputSoFar) => void) | undefined;
  /** Given what the tool came to, before it is redacted and parsed. */
  readonly onOutcome?: ((plan: Plan, outcome: Outcome) => void) | undefined;
  /** Large results stay JSON bytes, for a caller that would only encode them again. */
  readonly keepEncoded?: boolean | undefined;
}

/** What outlives a call. */
export interface Workplace {
  /** The latest: a reload can replace it while a call waits. */
  snapshot(): Snapshot;
  readonly runners: Runners;
}

/** The host that one part of a call is for. */
export interface Site {
  readonly grant: HostGrant;
  /** The `scan_id` of the whole call. */
  readonly parent: string;
  /** Plans with that host's roots and folders in place of this machine's. */
  plan(here: Planning): Pick<Plan, "request" | "remote">;
}

export interface CallContext extends Omit<CallOptions, "approve">, CallHooks {
  readonly workplace: Workplace;
  readonly principal: string;
  readonly scanId: string;
  /** The secrets and sensitive values that have been read for this call so far. */
  readonly secrets: Set<string>;
  /** The hosts that `on` names, once the call has been admitted that far. */
  readonly hosts: Set<string>;
  readonly site?: Site | undefined;
  /** Fires the signal. Set where locks are shared, since only those can be lost. */
  readonly stop?: ((reason: unknown) => void) | undefined;
}

export function newScanId(): string {
  return `${Math.floor(Date.now() / 1000)}-${platform.randomHex(16)}`;
}

export function newContext(
  workplace: Workplace,
  options: CallOptions,
  hooks: CallHooks = {},
): CallContext {
  const { dryRun, gate, approve, principal = "local", on, signal, onProgress } = options;
  if (gate && approve) throw new ToolCladError("usage", "give either gate or approve, not both");
  if (typeof principal !== "string" || principal === "") {
    throw new ToolCladError("usage", "the principal must be a name: a string that is not empty");
  }
  return {
    workplace,
    principal,
    scanId: newScanId(),
    secrets: new Set(),
    hosts: new Set(),
    on,
    gate: approve === true ? approveGate : gate,
    dryRun,
    signal,
    onProgress,
    ...hooks,
  };
}

export function withStop<T>(
  context: CallContext,
  call: (context: CallContext) => Promise<T>,
): Promise<T> {
  const stopper = new AbortController();
  const { signal, dispose } = anySignal(context.signal, stopper.signal);
  return call({ ...context, signal, stop: (reason) => stopper.abort(reason) }).finally(dispose);
}

/** For a tool that was named by its file: one snapshot, which nothing reloads. */
export function workplaceOf(snapshot: Snapshot): Workplace {
  return { snapshot: () => snapshot, runners: new Runners() };
}
