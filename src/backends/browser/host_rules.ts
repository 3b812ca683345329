/** Which hosts a browser may reach, and at which addresses. */
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { checkDestination, type Resolver } from "../../core/net/destination.ts";
import { matchesDomain, type Scope } from "../../core/net/scope.ts";
import { quoted } from "../../core/text.ts";
import type { BrowserSection } from "./keys.ts";
import { canonicalHost } from "./spec.ts";

export interface HostRules {
  /** The manifest's `[browser.scope]`. */
  readonly domains: BrowserSection["scope"];
  /** The operator's scope file. */
  readonly scope: Scope | undefined;
  readonly resolver: Resolver;
}

function findRule(rules: readonly string[] | undefined, host: string): string | undefined {
  return rules?.find((rule) =>
    rule.startsWith("*.") ? matchesDomain(rule, host) : canonicalHost(rule) === host
  );
}

function refuse(host: string, why: string): never {
  throw new ToolCladError("out_of_scope", `${quoted(host)} ${why}`);
}

/** The only addresses at which `text` may be reached. Throws `out_of_scope` if there are none. */
export async function approveHost(text: string, rules: HostRules): Promise<string[]> {
  const { allowed_domains, blocked_domains, allow_external } = rules.domains ?? {};
  const host = canonicalHost(text) ?? refuse(text, "is not a host name or an address");
  const blocking = findRule(blocked_domains, host);
  if (blocking) refuse(host, `matches ${quoted(blocking)} in [browser.scope] blocked_domains`);
  // Before any lookup, since a name can itself carry data out.
  if (!allow_external && !findRule(allowed_domains, host)) {
    refuse(host, "is not in [browser.scope] allowed_domains");
  }
  const addresses = await checkDestination(host, rules).catch((thrown) => {
    throw new ToolCladError("out_of_scope", messageOf(thrown));
  });
  const barred = addresses.find((ip) => findRule(blocked_domains, canonicalHost(ip) ?? ip));
  if (barred) refuse(host, `resolves to ${barred}, which is in [browser.scope] blocked_domains`);
  return addresses;
}

/** Refuses a URL that the browser may not open. */
export async function approveUrl(text: string, rules: HostRules): Promise<void> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ToolCladError("out_of_scope", "the browser opens only http and https addresses");
  }
  await approveHost(url.hostname, rules);
}
