/** `[tool] lock`: calls that name the same lock on the same host take turns. */
import { own } from "../core/data.ts";
import { fill, splitPlaceholders } from "../core/template/placeholders.ts";
import { holdLock } from "../evidence/locks.ts";
import { ensureEvidenceRoot } from "../evidence/root.ts";
import { platform } from "../platform/mod.ts";
import type { CallContext } from "./context.ts";
import type { CallPlan } from "./plan.ts";

/** A digest, since an argument in the name may be long or sensitive. */
function lockOf({ operation, args, remote }: CallPlan): string {
  const template = splitPlaceholders(operation.tool.lock ?? "");
  const name = fill(template, (arg) => String(own(args.values, arg) ?? ""));
  return platform.sha256(JSON.stringify([remote?.host.name ?? null, name])).slice(0, 32);
}

/** Says whether it had to wait. */
async function takeAll(
  plan: CallPlan,
  { signal, onLockWait }: CallContext,
  held: (() => void)[],
): Promise<boolean> {
  let waited = false;
  const onWait = (): void => {
    waited = true;
    onLockWait?.();
  };
  const plans = plan.children?.parts.map((part) => part.plan) ?? [plan];
  // Always in the same order, so that two calls never each hold what the other waits for.
  for (const lock of new Set(plans.map(lockOf).sort())) {
    held.push(await holdLock(plan.evidenceRoot, lock, signal, onWait));
  }
  return waited;
}

/**
 * Takes the call's locks and its turn, and never keeps one while it waits for the other. Adds what
 * releases each lock to `held`, even if it then fails. Says whether it had to wait.
 */
export async function takeLocks(
  plan: CallPlan,
  context: CallContext,
  held: (() => void)[],
): Promise<boolean> {
  ensureEvidenceRoot(plan.evidenceRoot);
  for (let waited = false;; waited = true) {
    if (await takeAll(plan, context, held)) waited = true;
    const turn = context.takeTurn?.();
    if (!turn) return waited;
    for (const release of held.splice(0)) release();
    await turn;
  }
}
