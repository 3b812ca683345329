/** The limits that apply to one call: its tool's, its caller's, and those of the caller's groups. */
import { own } from "../../core/data.ts";
import { groupsOf } from "../../policy/groups.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Limits } from "../../state/state.ts";
import type { Requester } from "../exchange.ts";

type Entry = readonly [string, number | undefined];

const limitsOf = (entries: Entry[]): Limits =>
  new Map(entries.filter((entry): entry is [string, number] => entry[1] !== undefined));

function ofCaller(
  config: Config,
  { principal, groups }: Requester,
  key: "calls_per_minute" | "max_concurrent",
): Entry[] {
  const limits = config.serve?.limits;
  if (!limits) return [];
  return [
    [`caller ${principal}`, own(limits.callers, principal)?.[key]],
    ...groupsOf(principal, config, groups)
      .map((group): Entry => [`group ${group}`, own(limits.groups, group)?.[key]]),
  ];
}

/** On calls in a minute. `names` are all that the tool goes by. */
export function rateLimits(config: Config, names: readonly string[], asker: Requester): Limits {
  return limitsOf([
    ...names.map((name): Entry => [name, own(config.serve?.calls_per_minute, name)]),
    ...ofCaller(config, asker, "calls_per_minute"),
  ]);
}

/** On calls that run at once. */
export function concurrencyLimits(config: Config, asker: Requester): Limits {
  return limitsOf(ofCaller(config, asker, "max_concurrent"));
}
