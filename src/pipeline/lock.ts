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

/** Adds what releases each lock to `held`, even if it then fails. Says whether it had to wait. */
export async function takeLocks(
  plan: CallPlan,
  { signal, onLockWait }: CallContext,
  held: (() => void)[],
): Promise<boolean> {
  let waited = false;
  const onWait = (): void => {
    waited = true;
    onLockWait?.();
  };
  ensureEvidenceRoot(plan.evidenceRoot);
  const plans = plan.children?.parts.map((part) => part.plan) ?? [plan];
  // Always in the same order, so that two calls never each hold what the other waits for.
  for (const lock of new Set(plans.map(lockOf).sort())) {
    held.push(await holdLock(plan.evidenceRoot, lock, signal, onWait));
  }
  return waited;
}
