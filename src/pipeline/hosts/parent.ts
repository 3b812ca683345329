/**
 * A call on hosts is a parent. It is approved, recorded and answered once, and what it runs is its
 * children: one for each host, each with a plan, a permit and records of its own.
 */
import type { Envelope } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { outputPathFor } from "../../evidence/store.ts";
import { inTurns } from "../../hosts/in_turns.ts";
import { inventoryOf } from "../../hosts/inventory.ts";
import type { Operation } from "../../manifest/contract.ts";
import { asRefusal } from "../../platform/as_refusal.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import { authorizeTogether, type Check, type Permit, type Ruling } from "../authorize.ts";
import type { CallContext } from "../context.ts";
import type { CallPlan } from "../plan.ts";
import { admitHosts } from "./admit.ts";
import { checkChildren, type Child, type Stages } from "./check.ts";
import { type Ending, outcomeOf } from "./gather.ts";

export { gather } from "./gather.ts";

/** The stages of any call, on either side of its permit. */
export interface Pipeline {
  readonly check: Stages;
  /** Runs, finalizes and records. A `permit` that rejects is a recorded refusal. */
  finish(permit: Promise<Permit>, context: CallContext): Promise<Envelope>;
}

/** A path that a host rejects is a bad argument, unless other hosts can still usefully be read. */
function refuseBadPaths(operation: Operation, children: readonly Child[]): void {
  const bad = children.filter(({ fault }) => fault?.code === "invalid_arguments");
  if (bad.length === 0 || (operation.tool.read_only && bad.length < children.length)) return;
  const [{ name, fault }] = bad as [Child];
  throw new ToolCladError(fault!.code, `on ${quoted(name)}: ${fault!.message}`, fault!.problems);
}

/** A host's turn may come long after the call was allowed, and so is a wait like any other. */
async function currentRuling(
  child: Child,
  snapshot: Snapshot,
  parent: CallContext,
  stages: Stages,
): Promise<Ruling> {
  const latest = parent.workplace.snapshot();
  if (latest === snapshot) return child.ruling;
  const check: Check = async (operation, now) => {
    const grants = admitHosts(operation, now, { ...parent, on: [child.name] });
    const [again] = await checkChildren(operation, now, parent, grants, stages) as [Child];
    if (again.fault) throw again.fault;
    return again.ruling;
  };
  return (await import("../recheck.ts")).recheck(child.ruling, check, latest, false);
}

function runChildren(
  plan: CallPlan,
  children: readonly Child[],
  approver: string | undefined,
  parent: CallContext,
  pipeline: Pipeline,
): Promise<Ending[]> {
  const { operation: { tool }, snapshot } = plan;
  const width = tool.read_only ? inventoryOf(snapshot.project).maxConcurrent : 1;
  let [failedOn, progress] = [undefined as string | undefined, 0];
  return inTurns(children, width, async (child) => {
    const { name, context } = child;
    const skipped = parent.signal?.aborted
      ? "skipped, since the call was cancelled"
      : failedOn && `skipped, since the tool failed on ${quoted(failedOn)}`;
    const permit = async (): Promise<Permit> => {
      if (skipped) throw new ToolCladError("cancelled", skipped);
      if (child.fault) throw child.fault;
      const ruling = await currentRuling(child, snapshot, parent, pipeline.check);
      return ruling.permit({ allowed: true, approver });
    };
    const ending: Ending = await pipeline.finish(permit(), context).catch((thrown) => ({
      status: skipped ? "skipped" : "error",
      scan_id: context.scanId,
      error: asRefusal(thrown).message,
    }));
    if (ending.status !== "success" && !tool.read_only) failedOn ??= name;
    const message = `${name}: ${ending.status}`;
    parent.onProgress?.({ progress: ++progress, total: children.length, message });
    return ending;
  });
}

/** The parent's ruling, which allows only what every child's allows. */
export async function checkHosts(
  operation: Operation,
  snapshot: Snapshot,
  context: CallContext,
  pipeline: Pipeline,
): Promise<Ruling> {
  const grants = admitHosts(operation, snapshot, context);
  const children = await checkChildren(operation, snapshot, context, grants, pipeline.check);
  const first = (children.find(({ fault }) => !fault) ?? children[0]!).ruling.plan;
  const outputPath = outputPathFor(operation, first.evidenceRoot, context.scanId);
  const plan: Parameters<typeof authorizeTogether>[0] = {
    ...first,
    snapshot,
    scanId: context.scanId,
    outputPath: { ...outputPath, file: outputPath.file.replace(/\w+$/, "json") },
    secrets: [...context.secrets],
    remote: undefined,
    children: {
      parts: children.map(({ name, ruling, fault }) => ({
        name,
        ...ruling,
        fault: fault?.message,
      })),
      run: async (approver) =>
        outcomeOf(children, await runChildren(plan, children, approver, context, pipeline)),
    },
  };
  const ruling = authorizeTogether(plan, children);
  // A caller that is denied learns nothing of what the hosts hold.
  if (ruling.authorization.decision !== "deny") refuseBadPaths(operation, children);
  return ruling;
}
