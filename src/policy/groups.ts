import type { Config } from "../project/config/keys.ts";

/** A caller's groups: those of `[serve.groups]`, and those that its identity provider vouched for. */
export function groupsOf(
  caller: string,
  { serve }: Config,
  vouched: readonly string[] = [],
): string[] {
  const named = Object.entries(serve?.groups ?? {})
    .filter(([, members]) => members.includes(caller)).map(([group]) => group);
  return [...new Set([...named, ...vouched])];
}
