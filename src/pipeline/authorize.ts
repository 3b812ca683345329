/** The authorize stage: the only maker of a `Permit`. */
import { PolicyGateError } from "../core/errors.ts";
import type { Operation } from "../manifest/contract.ts";
import { policiesOf } from "../policy/cedar/load.ts";
import { groupsOf } from "../policy/groups.ts";
import { approverOf, judge, type Verdict } from "../policy/verdict.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { jointVerdict } from "../policy/joint_verdict.ts";
import type { CallContext } from "./context.ts";
import type { CallPlan } from "./plan.ts";

/** What a permit allows, and on whose word. */
export interface Grant {
  readonly plan: CallPlan;
  readonly approver: string | undefined;
  /** The Cedar policies that allowed it. */
  readonly policies: readonly string[] | undefined;
}

/** It never leaves this file, so no other can construct a permit. */
const ISSUER = Symbol("issuer");

/** The plans that have run. */
const spent = new WeakSet<CallPlan>();

/** Leave to run one plan, once. */
export class Permit {
  readonly #grant: Grant | undefined;

  constructor(issuer: symbol, grant: Grant) {
    if (issuer === ISSUER) this.#grant = grant;
  }

  /** Spends a permit. Refuses one that was forged, or has been spent. */
  static redeem(permit: Permit): Grant {
    const grant = #grant in permit && permit.#grant;
    if (!grant || spent.has(grant.plan)) {
      throw new PolicyGateError("the call has no permit: it is forged or already used");
    }
    spent.add(grant.plan);
    return grant;
  }
}
Object.freeze(Permit);

/** What the manifest and the policies say of a plan, before anyone is asked. */
export interface Ruling extends Verdict {
  readonly plan: CallPlan;
  /** Throws unless this answer of the gate lets the plan run. */
  permit(answer: unknown): Permit;
}

function rulingOn(plan: CallPlan, verdict: Verdict): Ruling {
  const permit = (answer: unknown): Permit => {
    const approver = approverOf(verdict, answer);
    return new Permit(ISSUER, { plan, approver, policies: verdict.authorization.policies });
  };
  return { ...verdict, plan, permit };
}

/** Validates, plans and authorizes the same call again. */
export type Check = (operation: Operation, snapshot: Snapshot) => Promise<Ruling>;

export async function authorize(
  plan: CallPlan,
  { workplace, dryRun, groups: vouched }: CallContext,
): Promise<Ruling> {
  const { operation, principal, args, request, remote } = plan;
  const { runners } = workplace;
  const policies = await policiesOf(plan.snapshot);
  if (!dryRun && !request.outcome) (await runners.load(operation.backend)).check?.(plan);
  const pageState = policies && runners.peek(operation.backend)?.pageState?.(plan);
  const groups = policies && groupsOf(principal, plan.snapshot.project.config, vouched);
  const question = { principal, groups, operation, args: args.values, pageState, remote };
  return rulingOn(plan, judge(question, policies));
}

/** A parent's permit runs nothing by itself: each child still needs its own. */
export function authorizeTogether(
  plan: CallPlan & Required<Pick<CallPlan, "children">>,
  children: readonly { name: string; ruling: Ruling }[],
): Ruling {
  return rulingOn(plan, jointVerdict(children.map(({ name, ruling }) => [name, ruling])));
}
