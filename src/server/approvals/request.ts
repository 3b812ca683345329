/** A call that waits for named approvers, and the rules for answering it. */
import type { DryRun } from "../../core/envelope.ts";
import { visible } from "../../core/text.ts";
import { hasExpired } from "../../policy/approvals/state.ts";
import { groupsOf } from "../../policy/groups.ts";
import { GROUP_PREFIX } from "../../project/config/approvals.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Caller } from "../auth/caller.ts";

/** Someone who has signed in, with the groups that its provider vouched for. */
export type Person = Caller;

export interface Answer {
  readonly outcome: "granted" | "denied";
  readonly by: string;
  readonly reason?: string | undefined;
  readonly answered_at: string;
  readonly groups?: Person["groups"];
}

/** Plain JSON, so that a store can keep it anywhere. */
export interface TeamRequest {
  readonly id: string;
  readonly state: "pending" | "granted" | "denied" | "expired" | "cancelled";
  readonly requested_at: string;
  readonly expires_at: string;
  /** When it was settled. */
  readonly ended_at?: string | undefined;
  readonly required: number;
  readonly answers: readonly Answer[];
  readonly plan: DryRun;
}

/** Why an answer does not count. */
export interface Objection {
  readonly status: 403 | 404 | 409;
  readonly message: string;
}

export function roleOf(person: Person, config: Config): "approver" | "reader" | undefined {
  const groups = groupsOf(person.name, config, person.groups);
  const isIn = (entries: readonly string[] = []): boolean =>
    entries.some((entry) =>
      entry.startsWith(GROUP_PREFIX)
        ? groups.includes(entry.slice(GROUP_PREFIX.length))
        : entry === person.name
    );
  if (isIn(config.approvals?.approvers)) return "approver";
  return isIn(config.approvals?.readers) ? "reader" : undefined;
}

export function namesOf(answers: readonly Answer[]): string {
  return answers.map(({ by }) => /[,"]/.test(by) ? JSON.stringify(by) : by).join(", ");
}

/** Such as "denied by ops: not today". */
export function describeOutcome(
  { state, answers }: Pick<TeamRequest, "state" | "answers">,
): string {
  if (state === "granted") return visible(`granted by ${namesOf(answers)}`);
  if (state !== "denied") return state;
  const { by, reason } = answers.at(-1)!;
  return visible(`denied by ${by}${reason ? `: ${reason}` : ""}`);
}

/**
 * The request under the rules as they now are. A grant from someone who is no longer an approver
 * is void, and the number of grants that it needs can only rise.
 */
export function current(request: TeamRequest, config: Config): TeamRequest {
  if (request.state !== "pending") return request;
  return {
    ...request,
    ...hasExpired(request) && { state: "expired", ended_at: request.expires_at },
    required: Math.max(request.required, config.approvals?.required ?? 1),
    answers: request.answers.filter(({ by, groups }) =>
      roleOf({ name: by, groups }, config) === "approver"
    ),
  };
}

/** An approver who has granted may still deny, for as long as the request waits. */
export function objectionTo(
  request: TeamRequest,
  person: Person,
  outcome: Answer["outcome"],
  config: Config,
): Objection | undefined {
  if (roleOf(person, config) !== "approver") {
    return { status: 403, message: "you are not one of [approvals] approvers" };
  }
  if (person.name === request.plan.principal) {
    return { status: 403, message: "this call is your own, so another approver must answer it" };
  }
  if (request.state !== "pending") {
    const message = `request ${request.id} is no longer waiting: ${describeOutcome(request)}`;
    return { status: 409, message };
  }
  if (outcome === "granted" && request.answers.some(({ by }) => by === person.name)) {
    return { status: 409, message: "you have granted this already, and it needs another approver" };
  }
}

/** One denial settles a request, and so does the last grant that it needs. */
export function withAnswer(request: TeamRequest, answer: Answer): TeamRequest {
  const answers = [...request.answers, answer];
  const settled = answer.outcome === "denied" || answers.length >= request.required;
  if (!settled) return { ...request, answers };
  return { ...request, answers, state: answer.outcome, ended_at: answer.answered_at };
}
