/** The stages, joined. Every call takes this one way through, whoever makes it. */
import type { DryRun, Envelope } from "../core/envelope.ts";
import type { Operation } from "../manifest/contract.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { admit } from "./admit.ts";
import { authorize, type Ruling } from "./authorize.ts";
import type { CallContext } from "./context.ts";
import { dryRunOf } from "./describe.ts";
import { finalize } from "./finalize.ts";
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
  const check = async (operation: Operation, snapshot: Snapshot): Promise<Ruling> => {
    const valid = await validate(operation, args, snapshot, context);
    const plan = planCall(operation, valid, snapshot, context);
    return await authorize(plan, context);
  };
  let ran: Ran;
  try {
    const snapshot = context.workplace.snapshot();
    const ruling = await check(admit(tool, snapshot, context), snapshot);
    if (context.dryRun) return dryRunOf(ruling.plan, ruling.authorization);
    const permit = await wait(ruling, context, check);
    ran = await run(permit, context);
  } catch (thrown) {
    throw await refuse(thrown, tool, args, context);
  }
  return await recordResult(ran.plan, await finalize(ran, context));
}
