import { deepFreeze } from "../data.ts";
import { Rejection } from "../rejection.ts";
import { quoted } from "../text.ts";
import { checkValue } from "../toml/check_keys.ts";
import { collectFindings } from "../toml/findings.ts";
import { type KeySpec, STRINGS, type TableOf, VERSION_KEY } from "../toml/key_spec.ts";
import { parseToml } from "../toml/parse.ts";
import type { KeyPath, Report, Source } from "../toml/source.ts";
import type { Host } from "./host.ts";
import {
  type Blocklist,
  blocklist,
  contains,
  parseAddress,
  parseCidr,
  type Range,
} from "./range.ts";

export const RULE_KEYS = {
  allowed_domains: { ...STRINGS, help: "Hosts, or *.domain for those beneath one." },
  allowed_cidrs: { ...STRINGS, help: "Address ranges." },
  blocked_domains: { ...STRINGS, help: "Hosts that are refused even if allowed." },
  blocked_cidrs: { ...STRINGS, help: "Ranges that are refused even if allowed." },
  allow_internal: { ...STRINGS, help: "Internal ranges that block_internal lets through." },
} as const;

/** `[scope]`: the targets that an operator allows. */
export type Scope = TableOf<typeof RULE_KEYS>;

/** A scope's address rules, parsed. */
export interface ScopeRanges {
  readonly allowed: readonly Range[];
  readonly internal: readonly Range[];
  readonly blocked: Blocklist;
}

export const SCOPE_KEYS: KeySpec = {
  kind: "table",
  help: "A scope file.",
  keys: {
    version: VERSION_KEY,
    scope: {
      kind: "table",
      keys: RULE_KEYS,
      required: true,
      help: "The targets that are allowed.",
    },
  },
};

const DOMAIN_RULE = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;

/** Reports each rule that could never match. */
export function checkScopeRules(scope: Scope, at: KeyPath, error: Report): void {
  for (const [key, rules] of Object.entries(scope) as [string, string[]][]) {
    for (const rule of rules) {
      const report = (kind: string, help: string): void =>
        error([...at, key], `invalid ${kind} ${quoted(rule)} in scope.${key}`, help);
      const isAddress = parseAddress(rule) !== undefined;
      if (!key.endsWith("_domains")) {
        const example = isAddress ? `${rule}/${rule.includes(":") ? 128 : 32}` : "10.0.1.0/24";
        if (!parseCidr(rule)) report("CIDR", `write an address and a prefix, such as ${example}`);
      } else if (isAddress) {
        // It could never match, which in a list of blocked hosts would be a silent hole.
        report("domain rule", `addresses go in ${key.replace("domains", "cidrs")}`);
      } else if (!DOMAIN_RULE.test(rule)) {
        report("domain rule", "write a bare name, such as example.com or *.example.com");
      }
    }
  }
}

function checkScopeData(data: unknown, source: Source): Scope {
  const findings = collectFindings(source);
  const checked = checkValue(SCOPE_KEYS, data, [], { findings, document: "scope file" });
  const { scope } = checked as { scope: Scope };
  checkScopeRules(scope, ["scope"], findings.error);
  findings.settle("invalid_config");
  return deepFreeze(scope);
}

/** Parses and checks a scope file. */
export function parseScope(source: Source): Scope {
  return checkScopeData(parseToml(source, "invalid_config"), source);
}

const parsedRanges = new WeakMap<Scope, ScopeRanges>();

/** Also checks a scope that a program built by hand. */
export function rangesOf(scope: Scope): ScopeRanges {
  let ranges = parsedRanges.get(scope);
  if (!ranges) {
    const checked = checkScopeData({ scope }, { text: "" });
    const parse = (rules: readonly string[] = []): Range[] => rules.map((rule) => parseCidr(rule)!);
    ranges = {
      allowed: parse(checked.allowed_cidrs),
      internal: parse(checked.allow_internal),
      blocked: blocklist(checked.blocked_cidrs ?? []),
    };
    if (Object.isFrozen(scope)) parsedRanges.set(scope, ranges);
  }
  return ranges;
}

/** `*.example.com` matches the names beneath `example.com`, and not that name itself. */
export function matchesDomain(rule: string, name: string): boolean {
  const [wanted, given] = [rule.toLowerCase(), name.toLowerCase()];
  return wanted.startsWith("*.") ? given.endsWith(wanted.slice(1)) : given === wanted;
}

export function refuseIfBlockedByScope(host: Host, scope: Scope): void {
  const { blocked } = rangesOf(scope);
  const rule = host.kind === "name"
    ? scope.blocked_domains?.find((rule) => matchesDomain(rule, host.name))
    : blocked(host.range);
  if (rule === undefined) return;
  throw new Rejection(
    `target ${quoted(host.text)} is not in scope: it is blocked by ${quoted(rule)}`,
    {
      forbidden: true,
      help: "blocked rules always win; choose another target",
    },
  );
}

/** Names meet only domain rules, and addresses only CIDR rules. */
export function requireInScope(host: Host, scope: Scope): void {
  refuseIfBlockedByScope(host, scope);
  const allowed = host.kind === "name"
    ? scope.allowed_domains?.some((rule) => matchesDomain(rule, host.name))
    : rangesOf(scope).allowed.some((range) => contains(range, host.range));
  if (allowed) return;
  const rules = [...scope.allowed_domains ?? [], ...scope.allowed_cidrs ?? []];
  const shown = rules.slice(0, 20).join(", ") + (rules.length > 20 ? " and more" : "");
  throw new Rejection(`target ${quoted(host.text)} is not in scope`, {
    forbidden: true,
    help: rules.length > 0 ? `in scope: ${shown}` : "the scope file allows nothing yet",
  });
}
