/** The plan stage: exactly what would run. */
import type { Planning } from "../backends/backend.ts";
import type { Outcome, Plan } from "../backends/runner.ts";
import type { ValidArgs } from "../core/args/resolve.ts";
import { allArgs, type ArgSpec } from "../core/args/spec.ts";
import { itemsOf, own } from "../core/data.ts";
import type { Authorization } from "../core/envelope.ts";
import { evidenceRoot } from "../evidence/root.ts";
import { outputPathFor } from "../evidence/store.ts";
import type { Operation } from "../manifest/contract.ts";
import { basename, dirname, join } from "../platform/path.ts";
import { realForm, rootPath } from "../project/roots.ts";
import { programPlaces, type Snapshot } from "../project/snapshot.ts";
import { guardsFor, isConfined } from "./confinement.ts";
import type { CallContext } from "./context.ts";

/** A plan, with what the stages need of it and a backend does not. */
export interface CallPlan extends Plan {
  readonly operation: Operation;
  readonly snapshot: Snapshot;
  /** Those of `secrets` that are the operator's. The rest are the caller's sensitive values. */
  readonly operatorSecrets: readonly string[];
  /** Set for a call on hosts, which runs these and no request of its own. */
  readonly children?: {
    readonly parts: readonly Part[];
    run(approver: string | undefined): Promise<Outcome>;
  };
}

/** One host's part of a call. */
export interface Part {
  readonly name: string;
  readonly plan: CallPlan;
  readonly authorization: Authorization;
  /** Why it will not run. */
  readonly fault: string | undefined;
}

export function sensitiveArgs(operation: Operation): ArgSpec[] {
  return allArgs(operation).filter(({ definition }) => definition.sensitive);
}

/** Adds the operator's places, and the tool's limits and sandbox, to an argv. */
export function launcher(
  operation: Operation,
  args: Parameters<typeof guardsFor>[1],
  snapshot: Snapshot,
  evidenceRoot: string,
): Planning["launch"] {
  const { projectRoot, extraPath, programs } = programPlaces(snapshot.project);
  const { tool: { limits }, contract: { floors } } = operation;
  return (argv, env, cwd) => {
    const guards = guardsFor(operation, args, snapshot, evidenceRoot);
    return { argv, env, cwd, projectRoot, extraPath, programs, limits, floors, ...guards };
  };
}

export function planCall(
  operation: Operation,
  args: ValidArgs,
  snapshot: Snapshot,
  context: Pick<CallContext, "principal" | "scanId" | "secrets" | "site">,
  readSecret: (name: string) => string = snapshot.project.secret,
): CallPlan {
  const { backend, spec, tool, maxBytes } = operation;
  const { scanId, principal } = context;
  const { config } = snapshot.project;
  const named = evidenceRoot(config);
  // A sandbox shows folders at their real paths. The last part stays, so that a link is refused.
  const root = isConfined(operation, snapshot)
    ? join(realForm(dirname(named)), basename(named))
    : named;
  const outputPath = outputPathFor(operation, root, scanId);
  const sensitive = sensitiveArgs(operation).flatMap(({ name }) =>
    itemsOf(own(args.values, name)).map(String)
  );
  const operatorSecrets: string[] = [];
  const planning: Planning = {
    operation,
    args,
    scanId,
    outputPath,
    evidenceRoot: root,
    config: Reflect.get(config, backend.name),
    secret: (name) => operatorSecrets[operatorSecrets.push(readSecret(name)) - 1]!,
    root: (name) => rootPath(snapshot.roots, name),
    scope: snapshot.scope,
    launch: launcher(operation, args, snapshot, root),
  };
  const { request, remote } = context.site?.plan(planning) ??
    { request: backend.plan(spec, planning) };
  const secrets = sensitive.concat(operatorSecrets);
  for (const secret of secrets) context.secrets.add(secret);
  return {
    operation,
    snapshot,
    principal,
    scanId,
    args,
    request,
    remote,
    timeoutMs: tool.timeout_seconds * 1000,
    maxBytes,
    evidenceRoot: root,
    outputPath,
    secrets,
    operatorSecrets,
    redactPatterns: config.redact?.patterns ?? [],
  };
}
