import ipaddr from "ipaddr.js";

/**
 * A run of addresses, both ends included. IPv4 lives at `::ffff:0:0/96`, so an IPv4-mapped address
 * is the same thing as the address that it maps.
 */
export interface Range {
  readonly first: bigint;
  readonly last: bigint;
}

const OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`^${OCTET}\\.${OCTET}\\.${OCTET}\\.${OCTET}$`);
const LOW_32 = 0xffff_ffffn;
const MAPPED = 0xffffn << 32n;

function parseIpv4(text: string): number | undefined {
  const octets = IPV4.exec(text);
  if (!octets) return undefined;
  return ((+octets[1]! * 256 + +octets[2]!) * 256 + +octets[3]!) * 256 + +octets[4]!;
}

function parseIpv6(text: string): bigint | undefined {
  if (!/^[\da-f:.]{2,45}$/i.test(text)) return undefined;
  let hex = text;
  if (text.includes(".")) {
    // The library admits octal in a dotted tail, and reads ::a.b.c.d as IPv4-mapped.
    const cut = text.lastIndexOf(":") + 1;
    const tail = parseIpv4(text.slice(cut));
    if (tail === undefined) return undefined;
    hex = `${text.slice(0, cut)}${(tail >>> 16).toString(16)}:${(tail & 0xffff).toString(16)}`;
  }
  const groups = hex.split(":").filter(Boolean);
  const wellFormed = !/^:[^:]|[^:]:$|:::|\.|[^:]{5}/.test(hex) &&
    (hex.includes("::") ? groups.length < 8 : groups.length === 8);
  if (!wellFormed || !ipaddr.IPv6.isValid(hex)) return undefined;
  return ipaddr.IPv6.parse(hex).parts.reduce((sum, part) => sum << 16n | BigInt(part), 0n);
}

/** One address in its plain spelling: no octal, hex or short IPv4, no zone, no brackets. */
export function parseAddress(text: string): Range | undefined {
  const ipv4 = parseIpv4(text);
  const address = ipv4 !== undefined
    ? MAPPED | BigInt(ipv4)
    : text.includes(":")
    ? parseIpv6(text)
    : undefined;
  return address === undefined ? undefined : { first: address, last: address };
}

/** `address/prefix`. Host bits may be set. */
export function parseCidr(text: string): Range | undefined {
  const [, address = "", prefix = ""] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const hostBits = (address.includes(":") ? 128 : 32) - Number(prefix);
  const inside = parseAddress(address)?.first;
  if (inside === undefined || hostBits < 0) return undefined;
  const mask = (1n << BigInt(hostBits)) - 1n;
  return { first: inside & ~mask, last: inside | mask };
}

export function isIpv4(range: Range): boolean {
  return range.first >= MAPPED && range.last <= (MAPPED | LOW_32);
}

export function overlaps(a: Range, b: Range): boolean {
  return a.first <= b.last && b.first <= a.last;
}

/** For allowing, so it is narrow: `::/0` does not contain IPv4. */
export function contains(outer: Range, inner: Range): boolean {
  return outer.first <= inner.first && inner.last <= outer.last && isIpv4(outer) === isIpv4(inner);
}

/** For blocking, so it is wide: an IPv4 range with every IPv6 range that carries it. */
export function spellings(range: Range): Range[] {
  if (!isIpv4(range)) return [range];
  const carried = (prefix: bigint, shift: bigint): Range => ({
    first: prefix | (range.first & LOW_32) << shift,
    last: prefix | (((range.last & LOW_32) + 1n) << shift) - 1n,
  });
  const compatible = carried(0n, 0n);
  const translated = carried(0xffffn << 48n, 0n);
  const nat64 = carried(0x64ff9bn << 96n, 0n);
  const localNat64 = carried(0x64ff9b0001n << 80n, 0n);
  const sixToFour = carried(0x2002n << 112n, 80n);
  return [range, compatible, translated, nat64, localNat64, sixToFour];
}

/** Address ranges that refuse whatever overlaps them, each with the rule as it was written. */
export type Blocklist = (range: Range) => string | undefined;

/** `rules` are valid CIDRs. */
export function blocklist(rules: readonly string[]): Blocklist {
  const all = rules.flatMap((rule) =>
    spellings(parseCidr(rule)!).map((range) => ({ rule, range }))
  );
  const ipv4 = all.filter(({ range }) => overlaps(range, { first: MAPPED, last: MAPPED | LOW_32 }));
  return (range) =>
    (isIpv4(range) ? ipv4 : all).find((entry) => overlaps(entry.range, range))?.rule;
}
