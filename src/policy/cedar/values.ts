/** How each type of argument looks to a policy: its Cedar type and its values, side by side. */
import { withoutSlash } from "../../core/args/path_rules.ts";
import type { TypeName } from "../../core/args/spec.ts";
import type { Scalar } from "../../core/data.ts";
import { requireHost } from "../../core/net/host.ts";
import type { Range } from "../../core/net/range.ts";
import { JSON_SHAPE, jsonForm } from "./json.ts";

export type CedarValue = Scalar | CedarValue[] | { [key: string]: CedarValue };

export interface CedarForm {
  /** As a schema writes it. */
  readonly type: string;
  /** `undefined` if Cedar cannot hold the value exactly. */
  convert(text: string): CedarValue | undefined;
}

/** Common types that the schema declares. */
export const RECORD_TYPES = {
  Host: "{ text: String, name?: String, ip?: ipaddr }",
  Url: "{ text: String, scheme: String, name?: String, ip?: ipaddr, port?: Long }",
} as const;

const DEFAULT_PORTS = new Map([["http", 80], ["https", 443]]);
const UNIT_MS = { h: 3_600_000n, m: 60_000n, s: 1000n, ms: 1n } as const;

function extension(fn: string, arg: CedarValue): CedarValue {
  return { __extn: { fn, arg } };
}

function fits64Bits(whole: bigint): boolean {
  return BigInt.asIntN(64, whole) === whole;
}

/** Cedar's strings are UTF-8, which has no place for half of a surrogate pair. */
export function isCedarText(text: string): boolean {
  return !/\p{Cs}/u.test(text);
}

function long(text: string): CedarValue | undefined {
  if (Number.isSafeInteger(Number(text))) return Number(text);
  if (!fits64Bits(BigInt(text))) return undefined;
  // The engine is fed JSON numbers, which round past 2^53. A duration is parsed from text.
  return extension("toMilliseconds", extension("duration", `${text}ms`));
}

function decimal(text: string): CedarValue | undefined {
  const [, whole, fraction = "0"] = /^(-?\d+)(?:\.(\d{1,4}))?$/.exec(text) ?? [];
  if (whole === undefined || !fits64Bits(BigInt(whole + fraction.padEnd(4, "0")))) return undefined;
  return extension("decimal", `${whole}.${fraction}`);
}

function duration(text: string): CedarValue | undefined {
  let ms = 0n;
  for (const [, count, unit = "s"] of text.matchAll(/(\d+)(ms|h|m|s)?/g)) {
    ms += BigInt(count!) * UNIT_MS[unit as keyof typeof UNIT_MS];
  }
  return fits64Bits(ms) ? extension("duration", `${ms}ms`) : undefined;
}

/** In one spelling: without host bits, and IPv4 mapped into IPv6 as IPv4. */
function ip({ first, last }: Range): CedarValue {
  const hostBits = (last - first + 1n).toString(2).length - 1;
  const hex = first.toString(16).padStart(32, "0");
  if (first >> 32n !== 0xffffn) {
    return extension("ip", `${hex.match(/.{4}/g)!.join(":")}/${128 - hostBits}`);
  }
  const octets = hex.slice(-8).match(/../g)!.map((octet) => parseInt(octet, 16));
  return extension("ip", `${octets.join(".")}/${32 - hostBits}`);
}

/** A name has no `ip`: what it resolves to can change between the decision and the call. */
function host(text: string): Record<string, CedarValue> {
  const parsed = requireHost(text, true);
  return parsed.kind === "name" ? { name: parsed.name } : { ip: ip(parsed.range) };
}

function url(text: string): CedarValue {
  const parsed = new URL(text);
  const scheme = parsed.protocol.slice(0, -1);
  const port = parsed.port ? Number(parsed.port) : DEFAULT_PORTS.get(scheme);
  const hostname = parsed.hostname.replace(/^\[|\]$/g, "");
  return { text, scheme, ...host(hostname), ...(port === undefined ? {} : { port }) };
}

const STRING: CedarForm = { type: "String", convert: (text) => text };
/** `dir/` keeps its slash for the program, and must not slip past a rule on `dir`. */
const PATH: CedarForm = { type: "String", convert: withoutSlash };
const LONG: CedarForm = { type: "Long", convert: long };
const IP: CedarForm = { type: "ipaddr", convert: (text) => host(text).ip };

export const FORMS: Readonly<Record<TypeName, CedarForm>> = {
  integer: LONG,
  port: LONG,
  number: { type: "decimal", convert: decimal },
  boolean: { type: "Bool", convert: (text) => text === "true" },
  duration: { type: "duration", convert: duration },
  ip_address: IP,
  cidr: IP,
  scope_target: { type: "Host", convert: (text) => ({ text, ...host(text) }) },
  url: { type: "Url", convert: url },
  string: STRING,
  enum: STRING,
  path: PATH,
  msf_options: STRING,
  credential_file: PATH,
  regex_match: STRING,
  literal_text: STRING,
  json: { type: JSON_SHAPE, convert: jsonForm },
};
