/** The port and the addresses that a validated host stands for. */
import { own } from "../core/data.ts";
import { lookUp, type Resolver, unresolved } from "../core/net/destination.ts";
import type { Host } from "../core/net/host.ts";
import { ALWAYS_BLOCKED, INTERNAL } from "../core/net/policy.ts";
import { blocklist, contains, parseAddress, type Range } from "../core/net/range.ts";
import { rangesOf, type Scope } from "../core/net/scope.ts";
import { Rejection } from "../core/rejection.ts";
import { quoted } from "../core/text.ts";
import { isLoopback } from "./address.ts";

const DEFAULT_PORTS = {
  ...{ http: 80, https: 443, ssh: 22, sftp: 22, scp: 22, git: 9418, rsync: 873 },
  ...{ postgres: 5432, postgresql: 5432, mysql: 3306, redis: 6379, rediss: 6379, mongodb: 27017 },
  ...{ amqp: 5672, amqps: 5671, smtp: 25, smtps: 465, imap: 143, imaps: 993, ldaps: 636 },
};

const WHY_RESOLVED = "a tool is held to a name's addresses; check the name, or give an address";

/** The port of a URL that has passed validation. */
export function urlPort(url: string): number {
  const [, scheme = "", port] = /^([^:]+):\/\/(?:\[[^\]]*\]|[^:/?#]*)(?::(\d+))?/.exec(url) ?? [];
  const known = port ? Number(port) : own(DEFAULT_PORTS, scheme.toLowerCase());
  if (known !== undefined) return known;
  throw new Rejection("must have a port, since its scheme's usual one is not known", {
    help: "write the port after the host",
  });
}

/** Whoever runs a name's DNS could point it inwards, so an internal address needs its own grant. */
function requireGranted(host: Host, text: string, range: Range, scope: Scope): void {
  const { allowed, internal } = rangesOf(scope);
  const isGranted = [...allowed, ...internal].some((outer) => contains(outer, range));
  const isLocalhost = host.text.toLowerCase() === "localhost" && isLoopback(range);
  if (isGranted || isLocalhost || !blocklist(INTERNAL)(range)) return;
  throw new Rejection(`it resolves to the internal address ${quoted(text)}`, {
    forbidden: true,
    help: "the operator allows that address under allow_internal in the scope file",
  });
}

/**
 * Resolves a name. No answer may be always blocked, or blocked by the scope. A fixed destination
 * has no `block_internal` to choose, and is always held to it.
 */
export async function heldAddresses(
  host: Host,
  scope: Scope | undefined,
  resolver: Resolver,
  isFixed = false,
): Promise<string[]> {
  const answers = await lookUp(host, resolver).catch((thrown: Rejection) => {
    throw new Rejection(thrown.message, { forbidden: true, help: WHY_RESOLVED });
  });
  if (answers.length === 0) throw unresolved(host, "it has no address", WHY_RESOLVED);
  const lists = [blocklist(ALWAYS_BLOCKED), ...scope ? [rangesOf(scope).blocked] : []];
  for (const text of answers) {
    const range = typeof text === "string" ? parseAddress(text) : undefined;
    if (!range) throw unresolved(host, "an answer is not a plain address", WHY_RESOLVED);
    const rule = lists.map((blocked) => blocked(range)).find(Boolean);
    if (rule === undefined && isFixed) requireGranted(host, text, range, scope!);
    if (rule === undefined) continue;
    throw new Rejection(
      `target ${quoted(host.text)} resolves to ${quoted(text)}, which is blocked by ${
        quoted(rule)
      }`,
      { forbidden: true, help: "blocked rules always win; choose another target" },
    );
  }
  return [...new Set(answers)];
}
