import { type Deadline, startDeadline } from "../../core/async.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { pause } from "../../core/waiting.ts";
import type { FetchOptions } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { Capture } from "../../process/capture.ts";
import { CANCELLED, timedOutAfter } from "../failure.ts";
import { readBody } from "../read_body.ts";
import type { Outcome, Plan, RunContext, Runner } from "../runner.ts";
import type { HttpSection } from "./keys.ts";
import { payloadOf } from "./payload.ts";
import type { HttpRequest } from "./plan.ts";
import { isFailedConnection, isPassingStatus, waitAfter } from "./retry.ts";
import { routeFor } from "./route.ts";
import { isIdempotent } from "./spec.ts";

type Verdict = Pick<Outcome, "status" | "error">;

/** One sending of the request. `mayPass` says that another could go better. */
interface Attempt {
  readonly verdict: Verdict;
  readonly response: Response | undefined;
  readonly capture: Capture;
  readonly mayPass: boolean;
}

const REDIRECTS = [301, 302, 303, 307, 308];

function verdictOn(status: number, http: HttpSection): Verdict {
  const wanted = http.success_status?.includes(status) ?? (status >= 200 && status < 300);
  if (wanted && !http.error_status?.includes(status)) return { status: "success" };
  const error = `HTTP ${status}`;
  if (status >= 300 && status < 400) {
    return { status: "redirect_blocked", error: `${error}: redirect not followed` };
  }
  return {
    status: status >= 500 ? "server_error" : status >= 400 ? "client_error" : "error",
    error,
  };
}

function stopped(deadline: Deadline, { timeoutMs }: Plan): Verdict {
  return deadline.expired() ? timedOutAfter(timeoutMs) : CANCELLED;
}

async function attempt(
  plan: Plan<HttpRequest>,
  options: FetchOptions,
  deadline: Deadline,
  isFirst: boolean,
): Promise<Attempt> {
  const { signal } = deadline;
  const capture = new Capture(plan.maxBytes);
  let response: Response | undefined;
  try {
    response = await platform.fetch(plan.request.url, { ...options, signal });
    const verdict = verdictOn(response.status, plan.request.section);
    // A redirect's answer is its Location. Its body is a note for people, in no format of ours.
    if (verdict.status === "success" && REDIRECTS.includes(response.status)) {
      await response.body?.cancel().catch(() => {});
    } else await readBody(response, capture);
    const mayPass = verdict.status !== "success" && isPassingStatus(response.status);
    return { verdict, response, capture, mayPass };
  } catch (thrown) {
    if (signal.aborted) {
      return { verdict: stopped(deadline, plan), response, capture, mayPass: false };
    }
    if (thrown instanceof ToolCladError && !response && isFirst) throw thrown;
    const verdict = { status: "error", error: `request failed: ${messageOf(thrown)}` } as const;
    return { verdict, response, capture, mayPass: isFailedConnection(thrown) };
  }
}

function outcomeOf({ verdict, response, capture }: Attempt, section: HttpSection): Outcome {
  const header = (name: string): string | undefined => response?.headers.get(name) ?? undefined;
  const type = header("content-type");
  const wanted = response && section.response_headers?.map((name) => name.toLowerCase());
  return {
    ...verdict,
    output: capture.bytes(),
    truncated: capture.truncated,
    httpStatus: response?.status,
    httpHeaders: wanted && Object.fromEntries(
      wanted.flatMap((name) => header(name) === undefined ? [] : [[name, header(name)!]]),
    ),
    mediaType: /^\s*([\w.+-]+\/[\w.+-]+)/.exec(type ?? "")?.[1]?.toLowerCase(),
    charset: /charset\s*=\s*"?([\w:.-]+)/i.exec(type ?? "")?.[1],
    location: verdict.status === "redirect_blocked" ? header("location") ?? "" : undefined,
  };
}

async function run(plan: Plan<HttpRequest>, context: RunContext): Promise<Outcome> {
  const { request } = plan;
  const { section, method, url, grant } = request;
  const retries = isIdempotent(method, request.headers) ? section.retries ?? 0 : 0;
  const endsAt = performance.now() + plan.timeoutMs;
  const deadline = startDeadline(plan.timeoutMs, context.signal);
  try {
    const options = { method, ...routeFor(url, grant), ...await payloadOf(request) };
    for (let attempts = 1;; attempts++) {
      const last = await attempt(plan, options, deadline, attempts === 1);
      const counted = section.retries === undefined ? undefined : attempts;
      const outcome = { ...outcomeOf(last, section), attempts: counted };
      if (!last.mayPass || attempts > retries) return outcome;
      const wait = waitAfter(attempts, last.response?.headers.get("retry-after"));
      // The last answer says more than a timeout would.
      if (performance.now() + wait >= endsAt) {
        const why = `a wait of ${Math.ceil(wait / 1000)} s would pass the deadline`;
        return { ...outcome, warnings: [`The request was not sent again, since ${why}.`] };
      }
      await pause(wait, deadline.signal);
      if (deadline.signal.aborted) return { ...outcome, ...stopped(deadline, plan) };
    }
  } finally {
    deadline.dispose();
  }
}

export const createRunner = (): Runner<HttpRequest> => ({
  run,
  judge: ({ request }, { httpStatus = 200 }) => ({
    ...verdictOn(httpStatus, request.section),
    httpStatus,
  }),
});
