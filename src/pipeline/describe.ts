/** A plan as others may see it: in dry runs, envelopes and the ledger. */
import type { Description, View } from "../backends/backend.ts";
import { type ArgValues, LINE_ARG } from "../core/args/spec.ts";
import { mapValues } from "../core/data.ts";
import type { Authorization, Confined, DryRun, HostDryRun } from "../core/envelope.ts";
import { destinationText } from "../hosts/inventory.ts";
import type { Contract } from "../manifest/contract.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { redactorFor, redactValues } from "../output/redact/values.ts";
import { platform } from "../platform/mod.ts";
import { type HeldReport, reportConfinement } from "../process/sandbox/confinement.ts";
import { type CallPlan, type Part, sensitiveArgs } from "./plan.ts";

const manifestHashes = new WeakMap<Contract, string>();

/** The digest of the manifest's file, or of whatever stood in for one. */
export function manifestHash(contract: Contract): string {
  let hash = manifestHashes.get(contract);
  if (hash === undefined) {
    const { bytes, text } = contract.source;
    hash = `sha256:${platform.sha256(bytes ?? (text || JSON.stringify(contract.manifest)))}`;
    manifestHashes.set(contract, hash);
  }
  return hash;
}

/** The caller chooses the sensitive values, so those must not blank out its other arguments. */
export function shownArgs(plan: CallPlan, redactor: Redactor): ArgValues {
  const { operation, args, secrets, operatorSecrets } = plan;
  const shown = redactValues(args.values, redactor);
  if (secrets.length === operatorSecrets.length) return shown;
  const hidden = sensitiveArgs(operation).map(({ name }) => name);
  if (operation.line) hidden.push(LINE_ARG);
  const plain = redactValues(args.values, redactorFor({ ...plan, secrets: operatorSecrets }));
  return mapValues(plain, (value, name) => hidden.includes(name) ? shown[name]! : value);
}

function viewOf(plan: CallPlan, redactor: Redactor): View {
  return { operation: plan.operation, redactor, args: () => shownArgs(plan, redactor) };
}

/** What was asked of the backend, without secrets. */
export function shownCommand(plan: CallPlan, redactor: Redactor): Description {
  return plan.operation.backend.describe(plan.request, viewOf(plan, redactor));
}

export function shownConfinement(plan: CallPlan, held?: HeldReport): Confined {
  const { request, remote, children } = plan;
  if (!remote && !children) return reportConfinement(request.launch, held);
  const sudo = remote?.sudo ?? children!.parts.some((part) => part.plan.remote!.sudo);
  return { sandbox: "none", boundary: "remote_account", ...sudo && { sudo } };
}

/** Keys the digest of a call with sensitive values, which could otherwise be guessed from it. */
let fingerprintKey: string | undefined;

function fingerprintOf(plan: CallPlan): string {
  const { operation, principal, args, secrets, request } = plan;
  const { contract, name } = operation;
  const key = secrets.length > 0 ? fingerprintKey ??= platform.randomHex(32) : "";
  const manifest = [manifestHash(contract), contract.customTypes, name];
  const facts = [
    key,
    principal,
    ...manifest,
    args.values,
    request.launch?.cwd,
    shownConfinement(plan),
    ...plan.remote ? [plan.remote.host.name, plan.remote.host.destination] : [],
    ...plan.children?.parts.map((part) => [fingerprintOf(part.plan), !part.fault]) ?? [],
  ];
  return `sha256:${platform.sha256(JSON.stringify(facts))}`;
}

function partOf({ name, plan, authorization: verdict, fault }: Part): [string, HostDryRun] {
  const { command, argv, cwd, env, resolvedArgs, authorization } = dryRunOf(plan, verdict);
  const { host, sudo } = plan.remote!;
  return [name, {
    destination: destinationText(host),
    sudo,
    command,
    ...argv && { argv },
    ...cwd !== undefined && { cwd },
    ...env && { env },
    resolvedArgs,
    authorization,
    ...fault !== undefined && { error: redactorFor(plan).text(fault) },
  }];
}

export function dryRunOf(plan: CallPlan, authorization: Authorization): DryRun {
  const redactor = redactorFor(plan);
  return {
    status: "dry_run",
    scan_id: plan.scanId,
    tool: plan.operation.name,
    ...shownCommand(plan, redactor),
    ...plan.operation.backend.preview?.(plan.request, viewOf(plan, redactor)),
    resolvedArgs: shownArgs(plan, redactor),
    timeout_seconds: plan.timeoutMs / 1000,
    risk_tier: plan.operation.riskTier,
    confinement: shownConfinement(plan),
    ...plan.children && { hosts: Object.fromEntries(plan.children.parts.map(partOf)) },
    principal: plan.principal,
    authorization: authorization.reason === undefined
      ? authorization
      : { ...authorization, reason: redactor.text(authorization.reason) },
    fingerprint: fingerprintOf(plan),
  };
}
