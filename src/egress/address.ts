/** Addresses as the kernel and its tools want them. All text is made from numbers. */
import { overlaps, parseCidr, type Range } from "../core/net/range.ts";

export function isIpv4(address: bigint): boolean {
  return address >> 32n === 0xffffn;
}

/** Four bytes or sixteen, in network order. */
export function addressBytes(address: bigint): number[] {
  const length = isIpv4(address) ? 4 : 16;
  return Array.from({ length }, (_, at) => Number(address >> BigInt(8 * (length - 1 - at)) & 255n));
}

export function addressText(address: bigint): string {
  if (isIpv4(address)) return addressBytes(address).join(".");
  const groups = address.toString(16).padStart(32, "0").match(/.{4}/g)!;
  return new URL(`http://[${groups.join(":")}]`).hostname.slice(1, -1);
}

export function touches(range: Range, cidr: string): boolean {
  return overlaps(range, parseCidr(cidr)!);
}

export function isLoopback(range: Range): boolean {
  return touches(range, "127.0.0.0/8") || range.first <= 1n && range.last >= 1n;
}

/** Where a held program finds its name server. */
export const NAME_SERVER = "127.77.0.53";

/**
 * The link between the namespace and its helper. No target can be link-local, so the IPv4 half
 * hides none. slirp4netns fixes the IPv6 half. To the helper, a gateway means the host's loopback.
 */
export const LINK = {
  device: "tap0",
  ip: { network: "169.254.77.0/24", own: "169.254.77.100", gateway: "169.254.77.2" },
  ip6: { network: "fd00::/64", own: "fd00::100", gateway: "fd00::2" },
} as const;
