import { quoted } from "../../core/text.ts";
import { POSITIVE, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";
import { ageMs } from "./evidence.ts";

const KEYS = {
  approvers: { ...STRINGS, nonEmpty: true, help: "Who may answer: callers, and group:NAME." },
  required: { ...POSITIVE, help: "How many approvers must grant a request (1)." },
  lifetime: { ...STRING, help: "How long a request lasts (15m)." },
  readers: { ...STRINGS, help: "Who else may look at the console: callers, and group:NAME." },
  webhook: { ...STRING, help: "A URL that is told of each request and answer." },
  webhook_secret: { ...STRING, help: "Signs the webhook's messages: {_secret:NAME}." },
  client_id: { ...STRING, help: "The console's client at the provider of [serve.oauth]." },
  client_secret: { ...STRING, help: "That client's secret, if it has one: {_secret:NAME}." },
} as const;

export const APPROVALS = { kind: "table", keys: KEYS, help: "Who approves calls." } as const;

/** `[approvals]`. */
export type ApprovalsConfig = TableOf<typeof KEYS>;

export const GROUP_PREFIX = "group:";
export const LONGEST_LIFETIME_MS = 7 * 24 * 60 * 60_000;

/** Keys that do nothing without another. */
const NEEDS = {
  required: "approvers",
  readers: "approvers",
  client_id: "approvers",
  client_secret: "client_id",
  webhook_secret: "webhook",
} as const;

/** The name in a value that is `{_secret:NAME}` and nothing else. */
export function secretNamed(value: string): string | undefined {
  return /^\{_secret:([\w.-]+)\}$/.exec(value)?.[1];
}

export function isWebUrl(text: string): boolean {
  try {
    const { protocol, username, password } = new URL(text);
    return /^https?:$/.test(protocol) && !username && !password && !text.includes("{");
  } catch {
    return false;
  }
}

export function checkApprovals(
  { approvals, serve }: { approvals?: ApprovalsConfig; serve?: object },
  report: Report,
): void {
  if (!approvals) return;
  const fail = (key: string, fault: string, help: string): void =>
    report(["approvals", key], `'approvals.${key}' ${fault}`, help);
  const { approvers, required = 1, lifetime, webhook } = approvals;
  for (const [key, other] of Object.entries(NEEDS)) {
    if (key in approvals && !(other in approvals)) {
      fail(key, `does nothing without '${other}'`, `set ${other} too, or take ${key} out`);
    }
  }
  if (approvals.client_id !== undefined && !(serve && "oauth" in serve)) {
    fail("client_id", "names a client of no provider", "add [serve.oauth], or take client_id out");
  }
  for (const key of ["approvers", "readers"] as const) {
    if (approvals[key]?.some((name) => name === "" || name === GROUP_PREFIX)) {
      fail(key, "has an empty name", 'write a caller as "NAME", and a group as "group:NAME"');
    }
  }
  const people = new Set(approvers).size;
  if (people > 0 && required > people && !approvers!.some((n) => n.startsWith(GROUP_PREFIX))) {
    fail("required", `is ${required}, but approvers names ${people}`, "lower it, or name more");
  }
  if (lifetime !== undefined && (ageMs(lifetime) || Infinity) > LONGEST_LIFETIME_MS) {
    const help = 'write a whole number with s, m, h or d, from "1s" to "7d"';
    fail("lifetime", `is ${quoted(lifetime)}, which a request cannot last`, help);
  }
  if (webhook !== undefined && !secretNamed(webhook) && !isWebUrl(webhook)) {
    const help = 'write an http or https URL with no password, or "{_secret:NAME}" for all of it';
    fail("webhook", "is not a URL", help);
  }
  for (const key of ["webhook_secret", "client_secret"] as const) {
    if (approvals[key] === undefined || secretNamed(approvals[key])) continue;
    fail(key, "must name a secret", 'write "{_secret:NAME}", and set TOOLCLAD_SECRET_NAME');
  }
}
