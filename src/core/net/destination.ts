import { startDeadline, untilAborted } from "../async.ts";
import { messageOf, ToolCladError } from "../errors.ts";
import { Rejection } from "../rejection.ts";
import { quoted, visible } from "../text.ts";
import { type Host, requireHost, unbracketed } from "./host.ts";
import { refuseIfAlwaysBlocked, refuseIfAnswerIsInternal, refuseIfInternal } from "./policy.ts";
import { parseAddress } from "./range.ts";
import { rangesOf, refuseIfBlockedByScope, type Scope } from "./scope.ts";

const DNS_LIMIT_MS = 2000;

export function unresolved(host: Host, cause: string, help?: string): Rejection {
  return new Rejection(`could not resolve host ${quoted(host.text)}: ${cause}`, {
    forbidden: true,
    help: help ?? "block_internal must see a name's addresses; check the name, or give an address",
  });
}

export async function lookUp(host: Host, resolver: Resolver): Promise<readonly string[]> {
  const deadline = startDeadline(DNS_LIMIT_MS);
  try {
    return [...await untilAborted(resolver(host.text.toLowerCase()), deadline.signal)];
  } catch (thrown) {
    const late = `no answer within ${DNS_LIMIT_MS / 1000} s`;
    throw unresolved(host, deadline.expired() ? late : visible(messageOf(thrown)));
  } finally {
    deadline.dispose();
  }
}

/** Resolves a name and holds every answer to host policy. Returns them, IPv4 first. */
export async function checkedAddresses(
  host: Host,
  scope: Scope | undefined,
  resolver: Resolver,
): Promise<string[]> {
  const answers = await lookUp(host, resolver);
  if (answers.length === 0) throw unresolved(host, "it has no address");
  const ranges = scope && rangesOf(scope);
  for (const text of answers) {
    const range = typeof text === "string" ? parseAddress(text) : undefined;
    if (!range) throw unresolved(host, "an answer is not a plain address");
    const blocked = ranges?.blocked(range);
    if (blocked) {
      const rule = `resolves to ${quoted(text)}, which is blocked by ${quoted(blocked)}`;
      throw new Rejection(`target ${quoted(host.text)} is not in scope: it ${rule}`, {
        forbidden: true,
        help: "blocked rules always win; choose another target",
      });
    }
    refuseIfAnswerIsInternal(host, { text, range }, ranges?.internal ?? []);
  }
  return answers.toSorted((a, b) => Number(a.includes(":")) - Number(b.includes(":")));
}

/**
 * Holds a host that is about to be dialled to all of `block_internal`, and to the scope's blocked
 * rules and `allow_internal`. Returns the addresses that may be used.
 */
export async function checkDestination(
  text: string,
  { scope, resolver }: { scope: Scope | undefined; resolver: Resolver },
): Promise<string[]> {
  try {
    const host = requireHost(unbracketed(text));
    if (host.kind === "cidr") throw new Rejection("is a range, not a host");
    refuseIfAlwaysBlocked(host);
    if (scope) refuseIfBlockedByScope(host, scope);
    refuseIfInternal(host, scope ? rangesOf(scope).internal : []);
    return host.kind === "name" ? await checkedAddresses(host, scope, resolver) : [host.text];
  } catch (thrown) {
    if (!(thrown instanceof Rejection)) throw thrown;
    const message = thrown.forbidden ? thrown.message : `host ${quoted(text)} ${thrown.message}`;
    throw new ToolCladError("out_of_scope", message, [{ message, help: thrown.help }]);
  }
}

/** Gives every address of a host name. */
export type Resolver = (host: string) => readonly string[] | Promise<readonly string[]>;

/** Asks about each name once, so that every check of one call sees the same addresses. */
export function remembering(resolver: Resolver): Resolver {
  const answers = new Map<string, ReturnType<Resolver>>();
  return (name) => answers.get(name) ?? answers.set(name, resolver(name)).get(name)!;
}
