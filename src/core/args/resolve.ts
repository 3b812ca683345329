/** The resolve stage: the only maker of `ValidArgs`. */
import { checkedAddresses, type Resolver, unresolved } from "../net/destination.ts";
import { argProblem, argsRefusal } from "./refusals.ts";
import type { ArgValues } from "./spec.ts";
import type { CheckedArgs, Target } from "./validate.ts";

declare const checked: unique symbol;

/** Arguments that have passed validation, host policy and scope. Only this file makes them. */
export interface ValidArgs {
  readonly [checked]: true;
  readonly values: ArgValues;
  /** For each network argument, the address that was checked for each of its values. */
  readonly addresses: ReadonlyMap<string, readonly string[]>;
}

const LOOKUPS_AT_ONCE = 4;
const NO_ADDRESSES: ReadonlyMap<string, string[]> = new Map();

function needsDns({ host, spec }: Target): boolean {
  return host.kind === "name" && spec.definition.block_internal === true;
}

function conclude(checked: CheckedArgs, answers?: ReadonlyMap<Target, string>): ValidArgs {
  if (checked.problems.length > 0) throw argsRefusal(checked.problems);
  const values = Object.freeze(checked.values);
  if (checked.targets.length === 0) {
    return { values, addresses: NO_ADDRESSES } as unknown as ValidArgs;
  }
  const addresses = new Map<string, string[]>();
  for (const target of checked.targets) {
    const address = target.host.kind === "name" ? answers?.get(target) : target.host.text;
    if (address === undefined) continue;
    const known = addresses.get(target.spec.name);
    if (known) known.push(address);
    else addresses.set(target.spec.name, [address]);
  }
  return { values, addresses } as unknown as ValidArgs;
}

/** Whether {@link resolveArgs} has any name to look up. */
export function hasNamesToResolve(checked: CheckedArgs): boolean {
  return checked.targets.some(needsDns);
}

/** Holds the addresses of every `block_internal` name to host policy, then throws or concludes. */
export async function resolveArgs(checked: CheckedArgs, resolver: Resolver): Promise<ValidArgs> {
  const waiting = checked.targets.filter(needsDns);
  const answers = new Map<Target, string>();
  const lookUp = async (target: Target): Promise<void> => {
    try {
      answers.set(target, (await checkedAddresses(target.host, target.scope, resolver))[0]!);
    } catch (thrown) {
      checked.problems.push(argProblem(thrown, target.spec, target.index));
    }
  };
  // A few at a time: each has its own deadline, which would run out in the resolver's queue.
  const known = checked.problems.length;
  while (waiting.length > 0 && checked.problems.length === known) {
    await Promise.all(waiting.splice(0, LOOKUPS_AT_ONCE).map(lookUp));
  }
  return conclude(checked, answers);
}

/** Concludes without DNS, so a name that `block_internal` must resolve is refused. */
export function resolveArgsSync(checked: CheckedArgs): ValidArgs {
  for (const { host, spec, index } of checked.targets.filter(needsDns)) {
    const help = "use the Async form of this function with a resolver, or give an address";
    checked.problems.push(
      argProblem(unresolved(host, "this function does no DNS", help), spec, index),
    );
  }
  return conclude(checked);
}

/** Concludes with names left unresolved. What is built from the result must never be run. */
export function argsForDisplay(checked: CheckedArgs): ValidArgs {
  return conclude(checked);
}
