/** The validate stage: the arguments' shapes, roots and scope, and then the addresses of their names. */
import {
  hasNamesToResolve,
  resolveArgs,
  resolveArgsSync,
  type ValidArgs,
} from "../core/args/resolve.ts";
import { checkArgs } from "../core/args/validate.ts";
import { untilAborted } from "../core/async.ts";
import { secretsIn } from "../core/template/placeholders.ts";
import type { Operation } from "../manifest/contract.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { isHeldToTargets } from "./confinement.ts";
import type { CallContext } from "./context.ts";

function checkAndResolve(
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

/** Planning cannot wait, so the secrets that take time to get are fetched before it. */
async function withSecrets(
  valid: ValidArgs,
  { backend, spec }: Operation,
  { project }: Snapshot,
): Promise<ValidArgs> {
  const config = Reflect.get(project.config, backend.name);
  const names = backend.needs?.(spec, config, () => true).secrets ??
    spec.command?.env.flatMap(([, parts]) => secretsIn(parts)) ?? [];
  await (await import("../project/fetch_secret.ts")).fetchSecrets(names, project);
  return valid;
}

export function validate(
  operation: Operation,
  args: unknown,
  snapshot: Snapshot,
  context: CallContext,
): ValidArgs | Promise<ValidArgs> {
  const valid = checkAndResolve(operation, args, snapshot, context);
  if (!snapshot.project.config.secrets) return valid;
  const fetching = Promise.resolve(valid).then((each) => withSecrets(each, operation, snapshot));
  return untilAborted(fetching, context.signal);
}
