/** A dry run's report, with these members replaced. */
export function plan(changes: Record<string, unknown> = {}) {
  return {
    status: "dry_run",
    scan_id: "1798167600-5d41402a",
    tool: "restart",
    command: "systemctl restart nginx",
    argv: ["systemctl", "restart", "nginx"],
    resolvedArgs: { unit: "nginx" },
    timeout_seconds: 30,
    risk_tier: "high",
    confinement: { sandbox: "none" },
    principal: "ops-agent",
    authorization: {
      decision: "needs_approval",
      reason: "risk_tier 'high' requires explicit approval",
    },
    fingerprint: "sha256:" + "ab".repeat(32),
    ...changes,
  };
}
