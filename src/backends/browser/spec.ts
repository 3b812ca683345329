/** Checks `[browser]`, and makes a tool of each of its commands. */
import { mapValues, own } from "../../core/data.ts";
import { bracketed, unbracketed } from "../../core/net/host.ts";
import { quoted, suggestion } from "../../core/text.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { CommandLoading, Compiled, CompiledCommand } from "../backend.ts";
import { BROWSER_COMMANDS } from "./built_in_commands.ts";
import type { BrowserSection } from "./keys.ts";

export interface BrowserSpec extends Compiled {
  readonly section: BrowserSection;
}

/** What `[browser.state] fields` may list. */
const STATE_FIELDS = [
  "url",
  "domain",
  "title",
  "is_authenticated",
  "has_forms",
  "tab_count",
] as const;

/** One spelling for each host: lower case, no brackets, no final dot, IPv4 never inside IPv6. */
export function canonicalHost(text: string): string | undefined {
  const bare = unbracketed(text);
  if (!/^[\w.:-]{1,255}$/.test(bare)) return undefined;
  const url = `http://${bracketed(bare)}/`;
  if (!URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/^\[|\]$|\.+$/g, "");
  const mapped = /^::ffff:([\da-f]+):([\da-f]+)$/.exec(host);
  if (!mapped) return host || undefined;
  return mapped.slice(1).flatMap((half) => [parseInt(half, 16) >> 8, parseInt(half, 16) & 255])
    .join(".");
}

function isDomainRule(rule: string): boolean {
  const name = rule.replace(/^\*\./, "").toLowerCase();
  const host = canonicalHost(name);
  if (host === undefined) return false;
  const isAddress = name.includes(":") || /^[\d.]+$/.test(host);
  if (isAddress && rule.startsWith("*")) return false;
  return name.includes(":") || (host === name && !name.split(".").includes(""));
}

function checkKnown(
  report: Report,
  path: KeyPath,
  [kind, word]: [string, string],
  known: readonly string[],
): boolean {
  if (known.includes(word)) return true;
  const help = known.length === 0 ? "it takes none" : `use one of: ${known.join(", ")}`;
  report(path, `unknown ${kind} ${quoted(word)}`, suggestion(word, known) ?? help);
  return false;
}

function checkCommands({ commands = {} }: BrowserSection, report: Report): void {
  for (const [name, command] of Object.entries(commands)) {
    const path = ["browser", "commands", name];
    if (!checkKnown(report, path, ["browser command", name], Object.keys(BROWSER_COMMANDS))) {
      continue;
    }
    for (const [arg, definition] of Object.entries(command.args ?? {})) {
      const at = [...path, "args", arg];
      checkKnown(report, at, [`${name} argument`, arg], Object.keys(BROWSER_COMMANDS[name]!));
      if (definition.list) report([...at, "list"], "a browser argument cannot be a list");
    }
  }
}

function checkScope({ scope, commands = {} }: BrowserSection, report: Report): void {
  for (const key of ["allowed_domains", "blocked_domains"] as const) {
    for (const rule of scope?.[key]?.filter((rule) => !isDomainRule(rule)) ?? []) {
      report(
        ["browser", "scope", key],
        `${quoted(rule)} in ${key} is not a domain rule`,
        "write example.com, *.example.com or an IP address, with no scheme, port or path",
      );
    }
  }
  const reaches = scope?.allow_external || (scope?.allowed_domains?.length ?? 0) > 0;
  if (Object.hasOwn(commands, "navigate") && !reaches) {
    report(
      ["browser", "commands", "navigate"],
      "navigate needs a [browser.scope] that allows some host",
      'add [browser.scope] with allowed_domains = ["example.com"]',
    );
  }
}

/** Reports what the key table cannot: names and rules that only the browser gives meaning to. */
export function compileBrowser(
  section: BrowserSection,
  _: unknown,
  { error: report }: Findings,
): BrowserSpec {
  checkKnown(report, ["browser", "engine"], ["browser engine", section.engine], ["cdp"]);
  checkCommands(section, report);
  checkScope(section, report);
  for (const field of section.state?.fields ?? []) {
    checkKnown(report, ["browser", "state", "fields"], ["page state field", field], STATE_FIELDS);
  }
  return { section };
}

export function browserCommands(
  { section: browser }: BrowserSpec,
  { declare }: CommandLoading,
): CompiledCommand[] {
  const pageFields = browser.state?.fields ?? [];
  return Object.entries(browser.commands ?? {}).map(([name, section]) => {
    const builtIn = own(BROWSER_COMMANDS, name) ?? {};
    const narrowed = mapValues(section.args ?? {}, (written, arg) => {
      const base = own(builtIn, arg);
      // Keys that belong to the built-in type would be errors on another one.
      const kept = base?.type === written.type
        ? base
        : { description: base?.description ?? "", required: base?.required ?? false };
      return { ...kept, ...written, required: kept.required === true || written.required === true };
    });
    const args = declare(name, { ...builtIn, ...narrowed }, section.args);
    return { name, section, args, pageFields };
  });
}
