import type { ArgValues } from "../core/args/spec.ts";
import { startDeadline, untilAborted } from "../core/async.ts";
import type { CallbackRequest, Outcome, Permit, RunContext } from "../core/call.ts";
import { messageOf } from "../core/errors.ts";
import { Capture } from "../process/capture.ts";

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
    capture.add(new TextEncoder().encode(json));
    return {
      status: "success",
      format: "json",
      output: capture.bytes(),
      truncated: capture.truncated,
    };
  } catch (thrown) {
    const output = new Uint8Array();
    if (deadline.expired()) {
      return { status: "timeout", error: `timed out after ${plan.timeoutMs / 1000} s`, output };
    }
    return {
      status: "error",
      error: deadline.signal.aborted ? "the call was cancelled" : messageOf(thrown),
      output,
    };
  } finally {
    deadline.dispose();
  }
}
