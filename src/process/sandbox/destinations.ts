/** The entries of `[tool.network]`: reading them, and checking them at load. */
import { allArgs, type ArgSpec, type Signature } from "../../core/args/spec.ts";
import { isNetworkType } from "../../core/args/types.ts";
import { parseHost } from "../../core/net/host.ts";
import { quoted } from "../../core/text.ts";
import type { Report } from "../../core/toml/source.ts";
import type { Protocol } from "../../egress/reach.ts";
import type { NetworkSection } from "./keys.ts";

/** Each part is written out, or is the name of the argument that supplies it. */
export interface DestinationRule {
  readonly host: { readonly text: string } | { readonly arg: string };
  readonly port: number | { readonly arg: string } | undefined;
  readonly protocol: Protocol | undefined;
}

const ENTRY = /^(?:\{([\w-]+)\}|\[([^\]]+)\]|([^:[\]{}]+))(?::(?:\{([\w-]+)\}|([1-9]\d{0,4})))?$/;

export function parseDestination(entry: string): DestinationRule | undefined {
  const [, place = entry, protocol] = /^(.*)\/(tcp|udp)$/.exec(entry) ?? [];
  const rule = (host: DestinationRule["host"], port?: DestinationRule["port"]): DestinationRule => (
    { host, port, protocol: protocol as Protocol | undefined }
  );
  if (parseHost(place)) return rule({ text: place });
  const [, hostArg, bracketed, plain, portArg, digits] = ENTRY.exec(place) ?? [];
  const text = bracketed ?? plain ?? "";
  if ((hostArg === undefined && !parseHost(text)) || Number(digits) > 65535) return undefined;
  const port = portArg !== undefined ? { arg: portArg } : digits ? Number(digits) : undefined;
  return rule(hostArg === undefined ? { text } : { arg: hostArg }, port);
}

function hostFault(
  { name, type, definition }: ArgSpec,
  lookups: readonly string[],
): string | false {
  if (lookups.includes(name)) return `'${name}' is also in lookups, and so is never connected to`;
  const isChoice = type === "enum" && definition.allowed?.every((text) => parseHost(`${text}`));
  return !isNetworkType(type) && !isChoice &&
    `'${name}' is neither a network argument nor an enum of hosts`;
}

function portFault(name: string, spec: ArgSpec | undefined): string | false {
  if (spec?.type !== "port") return `'${name}' is not an argument of type port`;
  const { required, default: fallback } = spec.definition;
  return !required && fallback === undefined && `'${name}' must be required, or have a default`;
}

function faultOf(
  { host, port }: DestinationRule,
  signatures: readonly Subject[],
): string | false {
  const named = (signature: Signature, arg: string): ArgSpec | undefined =>
    allArgs(signature).find(({ name }) => name === arg);
  // Of a manifest's commands, an entry concerns those that have its first argument.
  const first = "arg" in host ? host.arg : typeof port === "object" ? port.arg : undefined;
  if (first === undefined) return false;
  const concerned = signatures.filter((signature) => named(signature, first));
  if (concerned.length === 0) return `there is no argument '${first}'`;
  return concerned.map((signature) =>
    ("arg" in host &&
      hostFault(named(signature, host.arg)!, signature.tool.network?.lookups ?? [])) ||
    (typeof port === "object" && portFault(port.arg, named(signature, port.arg)))
  ).find(Boolean) ?? false;
}

/** An operation, with the table that it has or inherits. */
type Subject = Signature & { readonly tool: { readonly network?: NetworkSection } };

export function checkNetwork(operations: readonly Subject[], report: Report): void {
  const entries = (key: keyof NetworkSection): [string, Subject[]][] =>
    [...new Set(operations.flatMap(({ tool }) => tool.network?.[key] ?? []))].map((entry) => [
      entry,
      operations.filter(({ tool }) => tool.network?.[key]?.includes(entry)),
    ]);
  for (const [entry, users] of entries("destinations")) {
    const rule = parseDestination(entry);
    const fault = rule ? faultOf(rule, users) : "it is not a host, with or without a port";
    if (!fault) continue;
    report(
      ["tool", "network", "destinations"],
      `invalid destination ${quoted(entry)} in network.destinations: ${fault}`,
      "write it as db.example.com:5432, 10.0.1.0/24, [2001:db8::1]:443/tcp or {host}:{port}",
    );
  }
  for (const [name, users] of entries("lookups")) {
    const specs = users.flatMap(allArgs).filter((spec) => spec.name === name);
    if (specs.length > 0 && specs.every(({ type }) => isNetworkType(type))) continue;
    report(
      ["tool", "network", "lookups"],
      `${quoted(name)} in network.lookups is not a network argument`,
      "name an argument of type scope_target, url, ip_address or cidr",
    );
  }
}
