import { startDeadline, untilAborted } from "../../core/async.ts";
import { own } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { Capture } from "../../process/capture.ts";
import { CANCELLED, failed, timedOutAfter } from "../failure.ts";
import type { Handler, Outcome, Plan, RunContext, Runner, RunnerOptions } from "../runner.ts";

async function runHandler(plan: Plan, context: RunContext, handler: Handler): Promise<Outcome> {
  const deadline = startDeadline(plan.timeoutMs, context.signal);
  try {
    const { signal } = deadline;
    const result = await untilAborted(
      handler(plan.args.values, { signal, principal: plan.principal }),
      signal,
    );
    const json = JSON.stringify(
      result ?? {},
      (_, value) => typeof value === "bigint" ? `${value}` : value,
    );
    const capture = new Capture(plan.maxBytes);
    capture.add(utf8(json));
    return {
      status: "success",
      format: "json",
      output: capture.bytes(),
      truncated: capture.truncated,
    };
  } catch (thrown) {
    if (deadline.expired()) return failed(timedOutAfter(plan.timeoutMs));
    if (deadline.signal.aborted) return failed(CANCELLED);
    return failed({ status: "error", error: messageOf(thrown) });
  } finally {
    deadline.dispose();
  }
}

export function createRunner({ handlers }: RunnerOptions): Runner {
  const handlerOf = ({ operation: { name } }: Plan): Handler => {
    const handler = own(handlers, name);
    if (handler) return handler;
    const fix = "give openToolbox a handler for it, or call validateArgs and do the work yourself";
    const message = `'${name}' has dispatch = "callback", so there is nothing to run: ${fix}`;
    throw new ToolCladError("not_executable", message);
  };
  return { check: handlerOf, run: (plan, context) => runHandler(plan, context, handlerOf(plan)) };
}
