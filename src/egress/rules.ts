/** The nftables rules of a held namespace, and reading back what they stopped. */
import { addressText, isIpv4, LINK, NAME_SERVER } from "./address.ts";
import { destinationText, type Endpoint, MAX_BLOCKED, type Protocol } from "./reach.ts";

const TABLE = "inet toolclad";
const FAMILIES = ["ip", "ip6"] as const;
/** By number, since nft would load the C library's name services to learn these. */
const PROTOCOLS = { tcp: 6, udp: 17, icmp: 1, icmpv6: 58 };
const TRANSPORT = `meta l4proto { ${PROTOCOLS.tcp}, ${PROTOCOLS.udp} }`;
const NEIGHBOUR_DISCOVERY = "icmpv6 type 135-136";

/** The ports of the host's loopback on which the name server listens. */
export type NameServerPorts = Readonly<Record<Protocol, number>>;

/** A connection that is allowed gets this mark, which only the namespace's owner can set. */
const ALLOWED = "ct mark 1";
const ALLOW = "ct mark set 1";

function recording(family: "ip" | "ip6"): string {
  const add = `add @blocked_${family}`;
  const closed = family === "ip"
    ? "icmp type destination-unreachable icmp code port-unreachable"
    : "icmpv6 type destination-unreachable icmpv6 code port-unreachable";
  // The program has a loopback of its own, where only a port that nothing holds counts as stopped.
  return `
    oif lo tcp flags & rst == rst tcp sequence 0 ${add} { ${family} saddr . meta l4proto . th sport }
    oif lo ${closed} ct protocol ${PROTOCOLS.udp} ${add} { ct original ${family} daddr . ct protocol . ct original proto-dst }`;
}

function filter(relayed: boolean): string {
  const sets = FAMILIES.map((family) => `
  set blocked_${family} {
    type ${family === "ip" ? "ipv4_addr" : "ipv6_addr"} . inet_proto . inet_service
    flags dynamic; size ${MAX_BLOCKED + 1}
  }`);
  // A scanner shows "prohibited" as filtered, and a reset as closed. But over IPv6 and behind the
  // relay, only a reset ends an attempt at once.
  return `${sets.join("")}
  chain allowed {}
  chain classify {
    type route hook output priority -150
    ct state new ${TRANSPORT} jump allowed
    ${ALLOWED} ct direction original ip daddr 127.0.0.0/8 jump loopback
  }
  chain loopback {}
  chain leave {
    type filter hook output priority 0; policy drop
    ${ALLOWED} accept
    ${NEIGHBOUR_DISCOVERY} accept
    ${FAMILIES.map(recording).join("")}
    oif lo meta l4proto { ${PROTOCOLS.icmp}, ${PROTOCOLS.icmpv6} } accept
    oif lo tcp flags & rst == rst accept
    oif lo ip daddr 127.0.0.0/8 accept
    oif lo ip6 daddr ::1 accept
    ${TRANSPORT} add @blocked_ip { ip daddr . meta l4proto . th dport }
    ${TRANSPORT} add @blocked_ip6 { ip6 daddr . meta l4proto . th dport }
    ${relayed ? "" : "meta nfproto ipv6"} meta l4proto ${PROTOCOLS.tcp} reject with tcp reset
    reject with icmpx admin-prohibited
  }
  chain enter {
    type filter hook input priority 0; policy drop
    iif lo accept
    ${ALLOWED} accept
    ${NEIGHBOUR_DISCOVERY} accept
  }`;
}

/** Sends what is allowed on loopback, and every DNS question, out to the host. */
function translation({ tcp, udp }: NameServerPorts): string {
  const { ip, ip6 } = LINK;
  return `
  chain loopback { meta mark set 1; }
  chain to_host {
    type nat hook output priority -100
    ip daddr ${NAME_SERVER} tcp dport 53 dnat ip to ${ip.gateway}:${tcp}
    ip daddr ${NAME_SERVER} udp dport 53 dnat ip to ${ip.gateway}:${udp}
    ${ALLOWED} ip daddr 127.0.0.1 dnat ip to ${ip.gateway}
    ${ALLOWED} ip6 daddr ::1 dnat ip6 to ${ip6.gateway}
  }
  chain from_link {
    type nat hook postrouting priority 100
    ${ALLOWED} ip saddr 127.0.0.0/8 snat ip to ${ip.own}
    ${ALLOWED} ip6 saddr ::1 snat ip6 to ${ip6.own}
  }`;
}

/** Rules that stop everything but DNS. `nameServer` is absent where a relay listens inside. */
export function baseRules(nameServer?: NameServerPorts): string {
  return `table ${TABLE} {${filter(!nameServer)}\n}
${nameServer ? `table ${TABLE} {${translation(nameServer)}\n}` : ""}
add rule ${TABLE} allowed ip daddr ${NAME_SERVER} th dport 53 ${ALLOW}
`;
}

/** Rules that let these through too. */
export function allowRules(endpoints: readonly Endpoint[]): string {
  const groups = new Map<string, Set<string>>();
  for (const { range: { first, last }, port, protocol } of endpoints) {
    const match = [
      protocol ? `meta l4proto ${PROTOCOLS[protocol]}` : "",
      port === undefined ? "" : `th dport ${port}`,
      isIpv4(first) ? "ip daddr" : "ip6 daddr",
    ].join(" ");
    const span = first === last ? addressText(first) : `${addressText(first)}-${addressText(last)}`;
    groups.set(match, (groups.get(match) ?? new Set()).add(span));
  }
  return Array.from(
    groups,
    ([match, spans]) =>
      `add rule ${TABLE} allowed ${match} { ${[...spans].join(", ")} } ${ALLOW}\n`,
  ).join("");
}

export const LIST_BLOCKED = ["--json", "list", "sets"];
export const FORGET_BLOCKED = FAMILIES.map((family) => `flush set ${TABLE} blocked_${family}\n`)
  .join("");

interface Listing {
  nftables: { set?: { elem?: { concat: [string, string | number, number] }[] } }[];
}

/** The destinations in what `nft` printed for {@link LIST_BLOCKED}. */
export function blockedIn(listing: string): string[] {
  return (JSON.parse(listing) as Listing).nftables.flatMap(({ set }) => set?.elem ?? [])
    .map(({ concat: [host, protocol, port] }) =>
      // Without /etc/protocols, nft gives the number.
      destinationText({
        host,
        port,
        protocol: protocol === "tcp" || protocol === 6 ? "tcp" : "udp",
      })
    );
}
