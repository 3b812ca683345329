/** Which hosts are never allowed, and which `block_internal` refuses. */
import { lazy } from "../data.ts";
import { Rejection } from "../rejection.ts";
import { quoted } from "../text.ts";
import { embeddedAddress, type Host } from "./host.ts";
import { blocklist, contains, type Range } from "./range.ts";

/** Link-local ranges, and the cloud metadata services that lie outside them. */
export const ALWAYS_BLOCKED: readonly string[] = [
  "169.254.0.0/16",
  "fe80::/10",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "fd00:ec2::254/128",
];

export const INTERNAL: readonly string[] = [
  ...["127.0.0.0/8", "::1/128", "0.0.0.0/8", "::/128"], // this host
  ...["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7", "fec0::/10"], // private
  "100.64.0.0/10", // carrier-grade NAT
  ...["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32"], // documentation
  ...["192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "64:ff9b:1::/48"], // reserved
  ...["224.0.0.0/4", "ff00::/8"], // multicast
];

const METADATA_NAME = "metadata.google.internal";
const INTERNAL_NAME =
  /^localhost$|\.(localhost|local|internal|home\.arpa|lan|intranet|corp|private)$/;

const alwaysBlocked = lazy(() => blocklist(ALWAYS_BLOCKED));
const internal = lazy(() => blocklist(INTERNAL));

function subjectOf(host: Host, address?: string): string {
  return `target ${quoted(host.text)}${address ? ` resolves to ${quoted(address)}, which` : ""}`;
}

function refuseMetadata(subject: string, rule: string): never {
  throw new Rejection(`${subject} is always blocked: link-local or cloud metadata (${rule})`, {
    forbidden: true,
    help: "no setting allows this target",
  });
}

function refuseInternal(subject: string, why: string): never {
  throw new Rejection(`${subject} is blocked by block_internal policy (${why})`, {
    forbidden: true,
    help: "choose a public target; an operator can allow an internal range with allow_internal " +
      "in the scope file, for arguments that set scope_check = true",
  });
}

export function refuseIfAlwaysBlocked(host: Host): void {
  if (host.kind === "name" && host.name === METADATA_NAME) {
    refuseMetadata(subjectOf(host), METADATA_NAME);
  }
  const range = host.kind === "name" ? embeddedAddress(host.name) : host.range;
  const rule = range && alwaysBlocked()(range);
  if (rule) refuseMetadata(subjectOf(host), rule);
}

function internalRule(range: Range, allowed: readonly Range[]): string | undefined {
  return allowed.some((outer) => contains(outer, range)) ? undefined : internal()(range);
}

/** What can be said without DNS. `allowed` holds the ranges that the operator has lifted. */
export function refuseIfInternal(host: Host, allowed: readonly Range[]): void {
  if (host.kind !== "name") {
    const rule = internalRule(host.range, allowed);
    if (rule) refuseInternal(subjectOf(host), rule);
    return;
  }
  const spelled = embeddedAddress(host.name);
  if (spelled && !allowed.some((outer) => contains(outer, spelled))) {
    refuseInternal(subjectOf(host), "the name has an embedded IP address");
  }
  if (allowed.length === 0 && INTERNAL_NAME.test(host.name)) {
    refuseInternal(subjectOf(host), "an internal name");
  }
}

/** Checks one of the addresses that a name resolved to. */
export function refuseIfAnswerIsInternal(
  host: Host,
  answer: { readonly text: string; readonly range: Range },
  allowed: readonly Range[],
): void {
  const metadata = alwaysBlocked()(answer.range);
  if (metadata) refuseMetadata(subjectOf(host, answer.text), metadata);
  const rule = internalRule(answer.range, allowed);
  if (rule) refuseInternal(subjectOf(host, answer.text), rule);
}
