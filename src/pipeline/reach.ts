/** Where a call that is held may go: its network arguments, and its manifest's fixed destinations. */
import { type ArgProblem, argProblem, argsRefusal } from "../core/args/refusals.ts";
import { resolveArgs, type ValidArgs } from "../core/args/resolve.ts";
import { allArgs } from "../core/args/spec.ts";
import { isNetworkType } from "../core/args/types.ts";
import type { CheckedArgs, Target } from "../core/args/validate.ts";
import { itemsOf, own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { remembering, type Resolver } from "../core/net/destination.ts";
import { type Host, requireHost } from "../core/net/host.ts";
import { refuseIfAlwaysBlocked } from "../core/net/policy.ts";
import { requireInScope, type Scope } from "../core/net/scope.ts";
import { Rejection } from "../core/rejection.ts";
import { quoted } from "../core/text.ts";
import { heldAddresses, urlPort } from "../egress/hosts.ts";
import { type Destination, mergeReach, NOWHERE, type Reach } from "../egress/reach.ts";
import type { Operation } from "../manifest/contract.ts";
import { type DestinationRule, parseDestination } from "../process/sandbox/destinations.ts";
import type { Snapshot } from "../project/snapshot.ts";

const LOOKUPS_AT_ONCE = 4;

/** A host that the call may reach, and how to say that it may not after all. */
interface Wanted {
  readonly host: Host;
  readonly scope: Scope | undefined;
  readonly places: readonly Omit<Destination, "host">[];
  /** Set if the manifest names it, and no caller. */
  readonly isFixed?: true;
  problem(thrown: unknown): ArgProblem;
}

export function rulesOf({ tool }: Operation): DestinationRule[] {
  return (tool.network?.destinations ?? []).map((entry) => parseDestination(entry)!);
}

const hostText = (host: Host): string => host.kind === "name" ? host.name : host.text;

/** Empty if the port is an argument that this command does not have. */
function portsOf({ port }: DestinationRule, values: CheckedArgs["values"]): (number | undefined)[] {
  return typeof port === "object" ? itemsOf(own(values, port.arg)).map(Number) : [port];
}

function ofTarget(target: Target, rules: DestinationRule[], { values }: CheckedArgs): Wanted {
  const { spec, index, host, scope } = target;
  const isUrl = spec.type === "url";
  const ties = rules.filter((rule) => "arg" in rule.host && rule.host.arg === spec.name);
  const ownPort = (): number | undefined =>
    isUrl ? urlPort(`${itemsOf(own(values, spec.name))[index ?? 0]}`) : undefined;
  const problem = (thrown: unknown): ArgProblem => argProblem(thrown, spec, index);
  try {
    const places = ties.length === 0
      ? [{ port: ownPort(), protocol: isUrl ? "tcp" as const : undefined }]
      : ties.flatMap((rule) =>
        portsOf(rule, values).map((port) => ({ port: port ?? ownPort(), protocol: rule.protocol }))
      );
    return { host, scope, problem, places };
  } catch (thrown) {
    throw argsRefusal([problem(thrown)]);
  }
}

function fixedProblem(text: string, thrown: unknown): ArgProblem {
  if (!(thrown instanceof Rejection)) throw thrown;
  const message = `the manifest's destination ${quoted(text)} is refused: ${thrown.message}`;
  return { key: "tool.network.destinations", message, help: thrown.help, forbidden: true };
}

/** The author only asks for a fixed destination. The operator grants it in the scope file. */
export function grantedHost(text: string, snapshot: Snapshot): Host {
  const scope = snapshot.scope();
  const host = requireHost(text);
  const list = host.kind === "name" ? "allowed_domains" : "allowed_cidrs";
  try {
    refuseIfAlwaysBlocked(host);
    if (!scope) throw new Rejection("there is no scope/scope.toml");
    requireInScope(host, scope);
    return host;
  } catch (thrown) {
    const problem = fixedProblem(text, thrown);
    if (/ blocked/.test(problem.message)) throw argsRefusal([problem]);
    const help = `the operator allows it under ${list} in the scope file`;
    throw new ToolCladError("out_of_scope", `${problem.message}; ${help}`, [{ ...problem, help }]);
  }
}

function ofRule(
  rule: DestinationRule,
  operation: Operation,
  { values }: CheckedArgs,
  snapshot: Snapshot,
): Wanted[] {
  const { host, protocol } = rule;
  const isTie = "arg" in host &&
    allArgs(operation).some(({ name, type }) => name === host.arg && isNetworkType(type));
  const places = portsOf(rule, values).map((port) => ({ port, protocol }));
  if (isTie || places.length === 0) return [];
  const texts = "text" in host ? [host.text] : itemsOf(own(values, host.arg)).map(String);
  return texts.filter(Boolean).map((text) => ({
    host: grantedHost(text, snapshot),
    scope: snapshot.scope(),
    isFixed: true,
    places,
    problem: (thrown) => fixedProblem(text, thrown),
  }));
}

async function resolveNames(wanted: Wanted[], resolver: Resolver): Promise<Reach["names"]> {
  const waiting = wanted.filter(({ host }) => host.kind === "name");
  const names: [string, string[]][] = [];
  while (waiting.length > 0) {
    const batch = waiting.splice(0, LOOKUPS_AT_ONCE).map(({ host, scope, isFixed, problem }) =>
      heldAddresses(host, scope, resolver, isFixed).then(
        (addresses): [string, string[]] => [hostText(host), addresses],
        (thrown) => Promise.reject(argsRefusal([problem(thrown)])),
      )
    );
    names.push(...await Promise.all(batch));
  }
  return Object.fromEntries(names);
}

/** Concludes validation, and adds the reach. Each name is asked once, so both see one answer. */
export async function resolveHeld(
  operation: Operation,
  checked: CheckedArgs,
  snapshot: Snapshot,
): Promise<ValidArgs & { readonly reach: Reach }> {
  const resolver = remembering(snapshot.resolver);
  const valid = await resolveArgs(checked, resolver);
  const rules = rulesOf(operation);
  const isLookup = ({ spec }: Target): boolean =>
    operation.tool.network?.lookups?.includes(spec.name) ?? false;
  const wanted = [
    ...checked.targets.filter((target) => !isLookup(target))
      .map((target) => ofTarget(target, rules, checked)),
    ...rules.flatMap((rule) => ofRule(rule, operation, checked, snapshot)),
  ];
  const asked = checked.targets.filter(isLookup);
  const reach = mergeReach(NOWHERE, {
    destinations: wanted.flatMap(({ host, places }) =>
      places.map((place) => ({ host: hostText(host), ...place }))
    ),
    names: await resolveNames(wanted, resolver),
    lookups: asked.map(({ host }) => hostText(host)),
    sensitive: checked.targets.filter(({ spec }) => spec.definition.sensitive)
      .map(({ host }) => hostText(host)),
  });
  return { ...valid, reach };
}
