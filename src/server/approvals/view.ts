/** A request as the API gives it. */
import { describePlan } from "../../policy/approvals/describe.ts";
import type { Config } from "../../project/config/keys.ts";
import { describeOutcome, objectionTo, type Person, type TeamRequest } from "./request.ts";

export function summaryOf(request: TeamRequest) {
  const { plan: { tool, principal, scan_id }, answers, ...facts } = request;
  return {
    ...facts,
    ...{ tool, principal, scan_id },
    outcome: describeOutcome(request),
    answers: answers.map(({ groups: _, ...answer }) => answer),
  };
}

/** With all of the plan, and why this person could not grant or deny it, if they could not. */
export function approvalView(request: TeamRequest, person: Person, config: Config) {
  return {
    ...summaryOf(request),
    cannot_grant: objectionTo(request, person, "granted", config)?.message,
    cannot_deny: objectionTo(request, person, "denied", config)?.message,
    description: describePlan(request.plan),
    plan: request.plan,
  };
}

export type ApprovalView = ReturnType<typeof approvalView>;
