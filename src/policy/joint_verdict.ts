import type { Verdict } from "./verdict.ts";

const STRICTEST_FIRST = ["deny", "needs_approval", "allow"] as const;

/** The verdict on a call from those on its hosts: the strictest, and the hosts that it came from. */
export function jointVerdict(verdicts: readonly [host: string, Verdict][]): Verdict {
  const decision = STRICTEST_FIRST
    .find((one) => verdicts.some(([, { authorization }]) => authorization.decision === one))!;
  const hostsBy = new Map<string, string[]>();
  const policies = new Set<string>();
  for (const [host, { authorization }] of verdicts) {
    if (decision === "deny" && authorization.decision !== decision) continue;
    authorization.policies?.forEach((id) => policies.add(id));
    const { reason } = authorization;
    if (reason !== undefined) hostsBy.set(reason, [...hostsBy.get(reason) ?? [], host]);
  }
  const [, { demanded, authorization: { policies: hasPolicies } }] = verdicts[0]!;
  const reason = [...hostsBy]
    .map(([why, hosts]) => demanded && decision !== "deny" ? why : `on ${hosts.join(", ")}: ${why}`)
    .join("; ");
  return {
    authorization: {
      decision,
      ...reason && { reason },
      ...hasPolicies && { policies: [...policies] },
    },
    demanded,
  };
}
