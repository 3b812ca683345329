/** `[tool] lock`: calls that name the same lock on the same host take turns. */
import { onAbort } from "../core/async.ts";
import { own } from "../core/data.ts";
import { fill, splitPlaceholders } from "../core/template/placeholders.ts";
import { platform } from "../platform/mod.ts";
import { lockAlone } from "../state/open.ts";
import type { Lease, State } from "../state/state.ts";
import type { CallContext } from "./context.ts";
import type { CallPlan } from "./plan.ts";

/** A digest, since an argument in the name may be long or sensitive. */
function lockOf({ operation, args, remote }: CallPlan): string {
  const template = splitPlaceholders(operation.tool.lock ?? "");
  const name = fill(template, (arg) => String(own(args.values, arg) ?? ""));
  return platform.sha256(JSON.stringify([remote?.host.name ?? null, name])).slice(0, 32);
}

async function takeAll(
  plan: CallPlan,
  context: CallContext,
  held: Lease[],
  onWait: () => void,
): Promise<void> {
  const take: State["lock"] = context.lock ??
    ((name, waiting) => lockAlone(plan.snapshot.project, name, waiting));
  const waiting = { signal: context.signal, onWait: () => (onWait(), context.onLockWait?.()) };
  const plans = plan.children?.parts.map((part) => part.plan) ?? [plan];
  // Always in the same order, so that two calls never each hold what the other waits for.
  for (const name of new Set(plans.map(lockOf).sort())) {
    const lease = await take(name, waiting);
    held.push(lease);
    onAbort(lease.lost, () => context.stop?.(lease.lost!.reason));
  }
}

/**
 * Takes the call's locks and its turn, and never keeps one while it waits for the other. Adds each
 * lock to `held`, even if it then fails.
 */
export async function takeLocks(
  plan: CallPlan,
  context: CallContext,
  held: Lease[],
  onWait: () => void,
): Promise<void> {
  do {
    await takeAll(plan, context, held, onWait);
    await context.takeTurn?.(() => {
      onWait();
      for (const lease of held.splice(0)) lease.release();
    });
  } while (held.length === 0);
}
