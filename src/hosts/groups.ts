import { own } from "../core/data.ts";
import type { HostsConfig } from "./keys.ts";

/** Every host and group beneath a group, in the order written. A circle is walked once. */
export function membersOf({ host_groups }: HostsConfig, group: string): Set<string> {
  const seen = new Set<string>();
  const waiting = [...own(host_groups, group)?.hosts ?? []].reverse();
  for (let name = waiting.pop(); name !== undefined; name = waiting.pop()) {
    if (seen.has(name)) continue;
    seen.add(name);
    for (const inner of [...own(host_groups, name)?.hosts ?? []].reverse()) waiting.push(inner);
  }
  return seen;
}

/** For each host, the groups that hold it, directly or through another. */
export function groupsByHost(config: HostsConfig): Map<string, string[]> {
  const groups = new Map(Object.keys(config.hosts ?? {}).map((name) => [name, [] as string[]]));
  for (const group of Object.keys(config.host_groups ?? {})) {
    for (const member of membersOf(config, group)) groups.get(member)?.push(group);
  }
  return groups;
}
