/** What the ledger is told about a call. */
import type { Permit } from "../core/call.ts";
import { isTable } from "../core/data.ts";
import type { Envelope } from "../core/envelope.ts";
import { ToolCladError } from "../core/errors.ts";
import type { CallEntry } from "../evidence/entries.ts";
import { openLedger } from "../evidence/ledger.ts";
import { ensureEvidenceRoot, evidenceRoot } from "../evidence/root.ts";
import type { Operation } from "../manifest/contract.ts";
import { createRedactor, REDACTED } from "../output/redact/redactor.ts";
import { sep } from "../platform/path.ts";
import { reportConfinement } from "../process/sandbox/confinement.ts";
import type { Setting } from "../project/snapshot.ts";
import { manifestHash, shownArgs, shownCommand } from "./describe.ts";
import { type Identity, sensitiveArgs } from "./plan.ts";

/** A refused call can carry anything, and must not be a way to fill the disk. */
const REFUSAL_BOUNDS = { args: 32, name: 128, value: 1024, message: 4096 };

function append({ project: { config } }: Setting, root: string, entry: CallEntry): Promise<void> {
  return openLedger(root, config).append(entry);
}

/** Throws if the record cannot be written, so that nothing runs unrecorded. */
export function recordIntent(
  setting: Setting,
  { plan, approver, policies }: Permit,
): Promise<void> {
  const redactor = createRedactor(plan.secrets);
  return append(setting, plan.evidenceRoot, {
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
    confinement: reportConfinement(
      "launch" in plan.request ? plan.request.launch?.confinement : undefined,
    ),
  });
}

/** The tool has run, so a ledger that fails now is reported in the envelope, which is not lost. */
export async function recordResult(
  setting: Setting,
  { plan }: Permit,
  { envelope, stored }: { envelope: Envelope; stored: boolean },
): Promise<Envelope> {
  const { scan_id, tool, status, exit_code, http_status, duration_ms, output_hash } = envelope;
  const output_path = stored
    ? plan.outputPath.file.slice(plan.evidenceRoot.length + 1).replaceAll(sep, "/")
    : undefined;
  const entry = {
    scan_id,
    tool,
    status,
    exit_code,
    http_status,
    duration_ms,
    output_hash,
    output_path,
  };
  try {
    await append(setting, plan.evidenceRoot, { kind: "result", ...entry });
    return envelope;
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
    return {
      ...envelope,
      status: "error",
      error: `the tool ran (${status}), but ${thrown.message}`,
    };
  }
}

function refusedArgs(raw: unknown, operation: Operation | undefined): Record<string, unknown> {
  const sensitive = operation && sensitiveArgs(operation);
  // A value under a wrong name, or for an unknown tool, may be a sensitive one.
  const isSafe = (name: string): boolean =>
    sensitive !== undefined && (sensitive.length === 0 ||
      (!operation!.line && operation!.args.has(name) &&
        !operation!.args.get(name)!.definition.sensitive));
  const bounded = (value: unknown): unknown => {
    if (typeof value === "string") return value.slice(0, REFUSAL_BOUNDS.value);
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (!Array.isArray(value)) {
      return typeof value === "bigint" ? bounded(`${value}`) : `[${typeof value}]`;
    }
    return value.slice(0, REFUSAL_BOUNDS.args).map((item) =>
      Array.isArray(item) ? "[list]" : bounded(item)
    );
  };
  const entries = Object.entries(isTable(raw) ? raw : {}).slice(0, REFUSAL_BOUNDS.args);
  return Object.fromEntries(
    entries.map((
      [name, value],
    ) => [name.slice(0, REFUSAL_BOUNDS.name), isSafe(name) ? bounded(value) : REDACTED]),
  );
}

/** A ledger that cannot be written is not news here: the call is refused either way. */
export async function recordRefusal(
  setting: Setting,
  call: Identity & { tool: string; operation?: Operation | undefined; args: unknown },
  { code, message }: ToolCladError,
): Promise<void> {
  try {
    const root = evidenceRoot(setting.project.config);
    ensureEvidenceRoot(root);
    await append(setting, root, {
      kind: "refusal",
      scan_id: call.scanId,
      principal: call.principal,
      tool: call.tool.slice(0, 2 * REFUSAL_BOUNDS.name),
      manifest_hash: call.operation && manifestHash(call.operation.contract),
      args: refusedArgs(call.args, call.operation),
      decision: "deny",
      code,
      message: message.slice(0, REFUSAL_BOUNDS.message),
    });
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
  }
}
