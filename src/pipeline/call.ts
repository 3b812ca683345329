/** The stages, joined. Every call takes this one way through, whoever makes it. */
import type { DryRun, Envelope } from "../core/envelope.ts";
import type { Operation } from "../manifest/contract.ts";
import type { Snapshot } from "../project/snapshot.ts";
import type { Lease } from "../state/state.ts";
import { admit } from "./admit.ts";
import { authorize, type Permit, type Ruling } from "./authorize.ts";
import { type CallContext, withStop } from "./context.ts";
import { dryRunOf } from "./describe.ts";
import { finalize } from "./finalize.ts";
import type { Stages } from "./hosts/check.ts";
import { planCall } from "./plan.ts";
import { recordResult } from "./record.ts";
import { refuse } from "./refuse.ts";
import { type Ran, run } from "./run.ts";
import { validate } from "./validate.ts";
import { wait } from "./wait.ts";

/**
 * Calls a tool, by its name in the snapshot or as already loaded. Before the tool starts, a failure
 * is a recorded refusal, which is thrown. After it starts, a failure is an envelope.
 */
export async function callTool(
  tool: string | Operation,
  args: unknown,
  context: CallContext,
): Promise<Envelope | DryRun> {
  if (context.workplace.snapshot().project.config.state && !context.stop) {
    return withStop(context, (stoppable) => callTool(tool, args, stoppable));
  }
  const check: Stages = async (operation, snapshot, at) => {
    const valid = await validate(operation, args, snapshot, at);
    const plan = planCall(operation, valid, snapshot, at);
    return await authorize(plan, at);
  };
  const finish = async (
    permit: Promise<Permit>,
    at: CallContext,
    read = finalize,
  ): Promise<Envelope> => {
    let ran: Ran;
    try {
      ran = await run(await permit, at);
    } catch (thrown) {
      throw await refuse(thrown, tool, args, at);
    }
    return await recordResult(ran.plan, await read(ran, at), at.signal);
  };

  // A call on hosts is a parent, which puts a child for each host through `check` and `finish`.
  const parent = context.on === undefined ? undefined : await import("./hosts/parent.ts");
  const checkCall = (asked: string | Operation, snapshot: Snapshot): Promise<Ruling> => {
    const operation = admit(asked, snapshot, context);
    return parent?.checkHosts(operation, snapshot, context, { check, finish }) ??
      check(operation, snapshot, context);
  };
  let ruling: Ruling;
  try {
    ruling = await checkCall(tool, context.workplace.snapshot());
  } catch (thrown) {
    throw await refuse(thrown, tool, args, context);
  }
  if (context.dryRun) return dryRunOf(ruling.plan, ruling.authorization);
  const locks: Lease[] = [];
  try {
    return await finish(wait(ruling, context, checkCall, locks), context, parent?.gather);
  } finally {
    for (const lock of locks) await lock.release();
  }
}
