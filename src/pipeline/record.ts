/** The record stage: what the ledger is told about a call. */
import { cancellationOf } from "../core/cancellation.ts";
import type { Envelope } from "../core/envelope.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import type { CallEntry, HostFacts, RefusalEntry } from "../evidence/entries.ts";
import { openLedger } from "../evidence/ledger.ts";
import { ensureEvidenceRoot, evidenceRoot } from "../evidence/root.ts";
import { recordedFiles } from "../evidence/store.ts";
import { redactorFor } from "../output/redact/values.ts";
import type { Snapshot } from "../project/snapshot.ts";
import type { Grant } from "./authorize.ts";
import type { CallContext } from "./context.ts";
import { manifestHash, shownArgs, shownCommand, shownConfinement } from "./describe.ts";
import type { CallPlan } from "./plan.ts";

function append({ project }: Snapshot, root: string, entry: CallEntry): Promise<void> {
  return openLedger(root, project.config).append(entry);
}

function hostFacts({ remote, children }: CallPlan): HostFacts | undefined {
  if (!remote) return children && { hosts: children.parts.map(({ name }) => name) };
  return { host: remote.host.name, parent: remote.parent, sudo: remote.sudo || undefined };
}

/** The same facts for a refusal, which may have no plan. */
export function refusedHosts({ site, hosts }: CallContext): HostFacts | undefined {
  if (!site) return hosts.size > 0 ? { hosts: [...hosts] } : undefined;
  return { host: site.grant.host.name, parent: site.parent, sudo: site.grant.sudo || undefined };
}

/** Throws if the record cannot be written, so that nothing runs unrecorded. */
export function recordIntent({ plan, approver, policies }: Grant): Promise<void> | undefined {
  if (!plan.snapshot.ledger) return undefined;
  const redactor = redactorFor(plan);
  return append(plan.snapshot, plan.evidenceRoot, {
    kind: "intent",
    scan_id: plan.scanId,
    principal: plan.principal,
    tool: plan.operation.name,
    manifest_hash: manifestHash(plan.operation.contract),
    args: shownArgs(plan, redactor),
    command: shownCommand(plan, redactor).command,
    decision: "allow",
    approver,
    policies,
    confinement: shownConfinement(plan),
    ...hostFacts(plan),
  });
}

/** The tool has run, so a ledger that fails now is reported in the envelope, which is not lost. */
export async function recordResult(
  plan: CallPlan,
  { envelope, stored }: { envelope: Envelope; stored: boolean },
  signal: AbortSignal | undefined,
): Promise<Envelope> {
  const cancellation = envelope.status === "success" ? undefined : cancellationOf(signal);
  if (cancellation) {
    envelope = { ...envelope, error: `${envelope.error ?? "it failed"} (${cancellation.message})` };
  }
  if (!plan.snapshot.ledger) return envelope;
  const { scan_id, tool, status, exit_code, http_status, duration_ms, confinement } = envelope;
  const blocked = "blocked" in confinement ? confinement.blocked : undefined;
  try {
    await append(plan.snapshot, plan.evidenceRoot, {
      kind: "result",
      ...{ scan_id, tool, status, exit_code, http_status, duration_ms },
      ...recordedFiles(plan, envelope, stored),
      ...blocked?.length ? { blocked } : undefined,
      ...cancellation && { cancelled_by: cancellation.person },
      ...hostFacts(plan),
    });
    return envelope;
  } catch (thrown) {
    const error = `the tool ran (${status}), but ${messageOf(thrown)}`;
    return { ...envelope, status: "error", error };
  }
}

/** A ledger that cannot be written is not news here: the call is refused either way. */
export async function recordRefusal(snapshot: Snapshot, entry: RefusalEntry): Promise<void> {
  try {
    const root = evidenceRoot(snapshot.project.config);
    ensureEvidenceRoot(root);
    await append(snapshot, root, entry);
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
  }
}
