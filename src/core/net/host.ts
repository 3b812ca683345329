import { Rejection } from "../rejection.ts";
import { parseAddress, parseCidr, type Range } from "./range.ts";

/** What a network argument points at. A name is in lower case. */
export type Host =
  | { readonly kind: "ip" | "cidr"; readonly text: string; readonly range: Range }
  | { readonly kind: "name"; readonly text: string; readonly name: string };

const LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
// Resolvers and URL parsers read these as addresses, and nmap reads 1-254 as a range.
const NUMERIC_LABEL = /^(?:[\d-]+|0x[\da-f]*)$/;

// The usual name, which needs none of the checks below: short labels, no double hyphen, a word last.
const PLAIN_NAME = /^(?:[a-z\d]{1,30}(?:-[a-z\d]{1,30})?\.){0,3}[a-z]{1,30}$/;

function hostnameFault(text: string, underscores: boolean): string | undefined {
  if (PLAIN_NAME.test(text)) return undefined;
  if (/[^ -~]/.test(text)) return "must be ASCII; internationalised names (IDN) are refused";
  if (text.length === 0 || text.length > 253) return "must have a host of 1 to 253 characters";
  if (/[*?]/.test(text)) return "must not contain wildcards";
  const labels = text.toLowerCase().split(".");
  if (labels.some((label) => label.startsWith("xn--"))) return "must not contain punycode (xn--)";
  if (NUMERIC_LABEL.test(labels.at(-1)!)) return "is a non-canonical IP literal";
  return labels.every((label) => LABEL.test(underscores ? label.replaceAll("_", "x") : label))
    ? undefined
    : "is not a valid hostname or IP address";
}

/**
 * An address, a CIDR or a host name; `undefined` for anything else. `underscores` admits the names
 * of DNS records that are no host's, such as `_dmarc.example.com`.
 */
export function parseHost(text: string, underscores = false): Host | undefined {
  const kind = text.includes("/") ? "cidr" : "ip";
  const range = kind === "cidr" ? parseCidr(text) : parseAddress(text);
  if (range) return { kind, text, range };
  if (hostnameFault(text, underscores) !== undefined) return undefined;
  return { kind: "name", text, name: text.toLowerCase() };
}

/** Like {@link parseHost}, but says what is wrong. */
export function requireHost(text: string, underscores = false): Host {
  const host = parseHost(text, underscores);
  if (host) return host;
  if (text.includes("/")) throw new Rejection("is not a valid CIDR, and must not contain a path");
  throw new Rejection(hostnameFault(text, underscores)!);
}

/** The address that a name such as `10.0.0.1.example.com` or `10-0-0-1.example.com` spells. */
export function embeddedAddress(name: string): Range | undefined {
  const spelled = /^(\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3})\.|^(\d{1,3}-\d{1,3}-\d{1,3}-\d{1,3})\./
    .exec(name);
  if (!spelled) return undefined;
  return parseAddress(spelled[1] ?? spelled[2]!.split("-").map(Number).join("."));
}

/** A host as it stands before a port: an IPv6 address goes in brackets. */
export function bracketed(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

export function unbracketed(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}
