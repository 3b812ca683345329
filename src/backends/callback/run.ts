import type { ArgValues } from "../../core/args/spec.ts";
import { startDeadline, untilAborted } from "../../core/async.ts";
import type { CallbackRequest, Outcome, Permit, RunContext } from "../../core/call.ts";
import { utf8 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { Capture } from "../../process/capture.ts";
import { CANCELLED, failed, timedOutAfter } from "../failure.ts";

/** Carries out a callback tool. What it returns becomes the envelope's `results`. */
export type Handler = (
  args: ArgValues,
  context: { readonly signal: AbortSignal; readonly principal: string },
) => unknown;

export async function runCallback(
  { plan }: Permit<CallbackRequest>,
  context: RunContext,
  handler: Handler,
): Promise<Outcome> {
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
