/** Whether a tool that is held to its targets could be, whatever its arguments. */
import { allArgs } from "../../core/args/spec.ts";
import { isNetworkType } from "../../core/args/types.ts";
import { messageOf } from "../../core/errors.ts";
import { parseHost } from "../../core/net/host.ts";
import type { Destination } from "../../egress/reach.ts";
import type { Operation } from "../../manifest/contract.ts";
import { grantedHost, rulesOf } from "../../pipeline/reach.ts";
import { findSystemProgram } from "../../process/program.ts";
import type { Snapshot } from "../../project/snapshot.ts";

/** Stand for a port and an address that only a call would give. Nothing is connected to. */
const [SOME_PORT, SOME_ADDRESS] = [1, "127.0.0.1"];

function destinationsOf(operation: Operation): Destination[] {
  const args = allArgs(operation);
  const rules = rulesOf(operation).flatMap(({ host, port, protocol }) => {
    const arg = "arg" in host ? args.find(({ name }) => name === host.arg) : undefined;
    if ("arg" in host && !arg) return [];
    const usual = typeof port === "object"
      ? Number(args.find(({ name }) => name === port.arg)?.definition.default ?? SOME_PORT)
      : port ?? (arg?.type === "url" ? SOME_PORT : undefined);
    return { host: "arg" in host ? `{${host.arg}}` : host.text, port: usual, protocol };
  });
  const untied = args.filter(({ name, type }) =>
    isNetworkType(type) && type !== "url" && !operation.tool.network?.lookups?.includes(name) &&
    !rules.some(({ host }) => host === `{${name}}`)
  );
  return [...rules, ...untied.map(({ name }) => ({ host: `{${name}}` }))];
}

/** Throws what every call would be refused with, and warns of what an optional argument would. */
export async function checkHolding(operation: Operation, snapshot: Snapshot): Promise<string[]> {
  for (const { host } of rulesOf(operation)) if ("text" in host) grantedHost(host.text, snapshot);
  const destinations = destinationsOf(operation);
  const named = destinations.filter(({ host }) => (parseHost(host)?.kind ?? "name") === "name");
  const names = Object.fromEntries(named.map(({ host }) => [host, [SOME_ADDRESS]]));
  const { requireHoldable } = await import("../../egress/hold.ts");
  const check = (some: Destination[]): void =>
    requireHoldable({ destinations: some, names, lookups: [] }, findSystemProgram);
  const optional = allArgs(operation)
    .filter(({ definition }) => !definition.required && definition.default === undefined)
    .map(({ name }) => name);
  check(destinations.filter(({ host }) => !optional.some((name) => host === `{${name}}`)));
  return optional.flatMap((name) => {
    try {
      check(destinations.filter(({ host }) => host === `{${name}}`));
      return [];
    } catch (thrown) {
      return `a call that gives '${name}' is refused: ${messageOf(thrown)}`;
    }
  });
}
