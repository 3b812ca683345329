/** How a call ends when its tool never started. */
import { cancellationOf } from "../core/cancellation.ts";
import { isTable } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";
import { createRedactor, REDACTED, type Redactor } from "../output/redact/redactor.ts";
import { withoutSystemError } from "../platform/as_refusal.ts";
import { namedOperation } from "./admit.ts";
import type { CallContext } from "./context.ts";
import { manifestHash } from "./describe.ts";
import { sensitiveArgs } from "./plan.ts";
import { recordRefusal, refusedHosts } from "./record.ts";
import { cancelledBeforeStart } from "./run.ts";
import { Postponement } from "./wait.ts";

/** A refused call can carry anything, and must not be a way to fill the disk. */
const BOUNDS = { args: 32, name: 128, value: 1024, message: 4096 };
/** A secret that a bound cuts through must be seen whole to be known. */
const SEARCHED_CHARACTERS = 16_384;

function cut(text: string, length: number, redactor: Redactor): string {
  return redactor.text(text.slice(0, SEARCHED_CHARACTERS)).slice(0, length);
}

function bounded(value: unknown, redactor: Redactor): unknown {
  if (typeof value === "string") return cut(value, BOUNDS.value, redactor);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) {
    return redactor.value(value);
  }
  if (!Array.isArray(value)) {
    return typeof value === "bigint" ? bounded(`${value}`, redactor) : `[${typeof value}]`;
  }
  return value.slice(0, BOUNDS.args).map((item) =>
    Array.isArray(item) ? "[list]" : bounded(item, redactor)
  );
}

function refusedArgs(
  raw: unknown,
  operation: Operation | undefined,
  redactor: Redactor,
): Record<string, unknown> {
  const hasNoSecret = operation && sensitiveArgs(operation).length === 0;
  // A value under a wrong name, or for an unknown tool, may be a sensitive one.
  const isSafe = (name: string): boolean => {
    const spec = operation?.line ? undefined : operation?.args.get(name);
    return hasNoSecret || (spec !== undefined && !spec.definition.sensitive);
  };
  const entries = Object.entries(isTable(raw) ? raw : {}).slice(0, BOUNDS.args);
  return Object.fromEntries(
    entries.map((
      [name, value],
    ) => [cut(name, BOUNDS.name, redactor), isSafe(name) ? bounded(value, redactor) : REDACTED]),
  );
}

/** A policy, a gate or a backend may have quoted a secret in its refusal. */
function removeSecrets(error: ToolCladError, redactor: Redactor): void {
  for (const key of ["message", "stack", "reason", "problems"]) {
    if (key in error) Reflect.set(error, key, redactor.value(Reflect.get(error, key)));
  }
}

/** Records the refusal, and gives what the caller is to be thrown. */
export async function refuse(
  thrown: unknown,
  tool: string | Operation,
  args: unknown,
  context: CallContext,
): Promise<unknown> {
  if (thrown instanceof Postponement) return thrown;
  const { signal, dryRun, principal, scanId } = context;
  const cause = signal?.aborted && thrown === signal.reason
    ? cancelledBeforeStart()
    : withoutSystemError(thrown);
  const error = cause instanceof ToolCladError
    ? cause
    : new ToolCladError("internal", messageOf(cause));
  const cancellation = error.code === "cancelled" && cancellationOf(signal);
  if (cancellation) error.message += ` (${cancellation.message})`;
  const snapshot = context.workplace.snapshot();
  const patterns = snapshot.project.config.redact?.patterns;
  const redactor = createRedactor([...context.secrets], patterns);
  if (redactor.active) removeSecrets(error, redactor);
  if (dryRun || !snapshot.ledger) return cause;
  const operation = typeof tool === "string" ? namedOperation(tool, snapshot) : tool;
  await recordRefusal(snapshot, {
    kind: "refusal",
    scan_id: scanId,
    principal,
    tool: operation?.name ?? cut(`${tool}`, 2 * BOUNDS.name, redactor),
    manifest_hash: operation && manifestHash(operation.contract),
    args: refusedArgs(args, operation, createRedactor([], patterns)),
    ...refusedHosts(context),
    decision: "deny",
    code: error.code,
    message: error.message.slice(0, BOUNDS.message),
  });
  return cause;
}
