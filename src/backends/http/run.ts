import { startDeadline } from "../../core/async.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { CANCELLED, timedOutAfter } from "../failure.ts";
import { readBody } from "../read_body.ts";
import type { Outcome, Plan, RunContext, Runner } from "../runner.ts";
import type { HttpSection } from "./keys.ts";
import type { HttpRequest } from "./plan.ts";

function verdictOn(status: number, http: HttpSection): Pick<Outcome, "status" | "error"> {
  const error = `HTTP ${status}`;
  if (status >= 300 && status < 400) {
    return { status: "redirect_blocked", error: `${error}: redirect not followed` };
  }
  const wanted = http.success_status?.includes(status) ?? (status >= 200 && status < 300);
  if (wanted && !http.error_status?.includes(status)) return { status: "success" };
  return {
    status: status >= 500 ? "server_error" : status >= 400 ? "client_error" : "error",
    error,
  };
}

async function run(plan: Plan<HttpRequest>, context: RunContext): Promise<Outcome> {
  const { method, url, headers, body } = plan.request;
  const deadline = startDeadline(plan.timeoutMs, context.signal);
  const capture = new Capture(plan.maxBytes);
  let response: Response | undefined;
  let verdict: Pick<Outcome, "status" | "error">;
  try {
    response = await platform.fetch(url, { method, headers, body, signal: deadline.signal });
    await readBody(response, capture);
    verdict = verdictOn(response.status, plan.request.section);
  } catch (thrown) {
    if (thrown instanceof ToolCladError && !response && !deadline.signal.aborted) throw thrown;
    verdict = deadline.expired()
      ? timedOutAfter(plan.timeoutMs)
      : deadline.signal.aborted
      ? CANCELLED
      : { status: "error", error: `request failed: ${messageOf(thrown)}` };
  } finally {
    deadline.dispose();
  }
  return {
    ...verdict,
    output: capture.bytes(),
    truncated: capture.truncated,
    httpStatus: response?.status,
    charset: /charset\s*=\s*"?([\w:.-]+)/i.exec(response?.headers.get("content-type") ?? "")?.[1],
    location: verdict.status === "redirect_blocked"
      ? response?.headers.get("location") ?? ""
      : undefined,
  };
}

export const createRunner = (): Runner<HttpRequest> => ({
  run,
  judge: ({ request }, { httpStatus = 200 }) => ({
    ...verdictOn(httpStatus, request.section),
    httpStatus,
  }),
});
