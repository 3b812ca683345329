/** The validate stage: the arguments' shapes, roots and scope, and then the addresses of their names. */
import {
  hasNamesToResolve,
  resolveArgs,
  resolveArgsSync,
  type ValidArgs,
} from "../core/args/resolve.ts";
import { checkArgs } from "../core/args/validate.ts";
import { untilAborted } from "../core/async.ts";
import type { Operation } from "../manifest/contract.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { isHeldToTargets } from "./confinement.ts";
import type { CallContext } from "./context.ts";

export function validate(
  operation: Operation,
  args: unknown,
  snapshot: Snapshot,
  { signal }: CallContext,
): ValidArgs | Promise<ValidArgs> {
  const checked = checkArgs(operation, args, snapshot);
  if (isHeldToTargets(operation, snapshot)) {
    const held = import("./reach.ts").then(({ resolveHeld }) =>
      resolveHeld(operation, checked, snapshot)
    );
    return untilAborted(held, signal);
  }
  return hasNamesToResolve(checked)
    ? untilAborted(resolveArgs(checked, snapshot.resolver), signal)
    : resolveArgsSync(checked);
}
