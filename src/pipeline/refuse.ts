/** How a call ends when its tool never started. */
import { isTable } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";
import { createRedactor, REDACTED } from "../output/redact/redactor.ts";
import { withoutSystemError } from "../platform/as_refusal.ts";
import { namedOperation } from "./admit.ts";
import type { CallContext } from "./context.ts";
import { manifestHash } from "./describe.ts";
import { sensitiveArgs } from "./plan.ts";
import { recordRefusal } from "./record.ts";
import { cancelledBeforeStart } from "./run.ts";
import { Postponement } from "./wait.ts";

/** A refused call can carry anything, and must not be a way to fill the disk. */
const BOUNDS = { args: 32, name: 128, value: 1024, message: 4096 };

function bounded(value: unknown): unknown {
  if (typeof value === "string") return value.slice(0, BOUNDS.value);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (!Array.isArray(value)) {
    return typeof value === "bigint" ? bounded(`${value}`) : `[${typeof value}]`;
  }
  return value.slice(0, BOUNDS.args).map((item) => Array.isArray(item) ? "[list]" : bounded(item));
}

function refusedArgs(raw: unknown, operation: Operation | undefined): Record<string, unknown> {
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
    ) => [name.slice(0, BOUNDS.name), isSafe(name) ? bounded(value) : REDACTED]),
  );
}

/** A policy, a gate or a backend may have quoted a secret in its refusal. */
function removeSecrets(error: ToolCladError, { secrets }: CallContext): void {
  const redactor = createRedactor([...secrets]);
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
  if (context.secrets.size > 0) removeSecrets(error, context);
  const snapshot = context.workplace.snapshot();
  if (dryRun || !snapshot.ledger) return cause;
  const operation = typeof tool === "string" ? namedOperation(tool, snapshot) : tool;
  await recordRefusal(snapshot, {
    kind: "refusal",
    scan_id: scanId,
    principal,
    tool: (operation?.name ?? `${tool}`).slice(0, 2 * BOUNDS.name),
    manifest_hash: operation && manifestHash(operation.contract),
    args: refusedArgs(args, operation),
    decision: "deny",
    code: error.code,
    message: error.message.slice(0, BOUNDS.message),
  });
  return cause;
}
