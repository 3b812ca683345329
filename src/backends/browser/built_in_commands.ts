/** The commands that a `[browser]` manifest may declare, and the checks of that section. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import type { Table } from "../../core/data.ts";
import { quoted, suggestion } from "../../core/text.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import type { BrowserSection } from "./keys.ts";

function selector(what: string, required: boolean): ArgDefinition {
  const how = "an address from the latest snapshot, such as ref=12, or a CSS selector";
  return { type: "literal_text", required, max_length: 2048, description: `${what}: ${how}` };
}

/** Each command's built-in arguments. A manifest may narrow them, but cannot add any. */
export const BROWSER_COMMANDS: Table<Table<ArgDefinition>> = {
  navigate: {
    url: {
      type: "url",
      required: true,
      allow_query: true,
      schemes: ["http", "https"],
      description: "The full http or https address to open",
    },
  },
  snapshot: { selector: selector("The part to describe, if not the whole page", false) },
  click: {
    selector: selector("The element to click, or the option to choose in a list", true),
    confirm: {
      type: "boolean",
      default: false,
      description: "Answer OK, not Cancel, if the click opens a confirmation dialog",
    },
  },
  type_text: {
    selector: selector("The field to fill", true),
    text: {
      type: "literal_text",
      required: true,
      multiline: true,
      description: "The text that replaces the field's content. Typing never submits a form",
    },
  },
  submit_form: { selector: selector("The form, or a field or submit button in it", true) },
  scroll: {
    selector: selector("An element to bring into view, instead of scrolling the page", false),
    direction: {
      type: "enum",
      allowed: ["down", "up", "top", "bottom"],
      default: "down",
      description: "Where to scroll the page; down and up move by one screen",
    },
  },
  wait_for: {
    selector: {
      type: "literal_text",
      required: true,
      max_length: 2048,
      description: "A CSS selector for the element to wait for",
    },
    state: {
      type: "enum",
      allowed: ["visible", "hidden"],
      default: "visible",
      description: "Wait until the element is visible, or until it is hidden or gone",
    },
  },
  extract: { selector: selector("The elements to read, if not the whole page", false) },
  extract_html: { selector: selector("The elements to read, if not the whole page", false) },
  screenshot: {
    selector: selector("The element to capture, if not the screen", false),
    full_page: {
      type: "boolean",
      default: false,
      description: "Capture the page's whole length, not only what is on the screen",
    },
  },
  go_back: {},
  list_tabs: {},
  network_timing: {},
  execute_js: {
    expression: {
      type: "literal_text",
      required: true,
      multiline: true,
      description: "JavaScript to evaluate in the page. A promise is awaited; the value is JSON",
    },
  },
};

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
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  if (!/^[\w.:-]{1,255}$/.test(bare)) return undefined;
  const url = `http://${bare.includes(":") ? `[${bare}]` : bare}/`;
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
export function checkBrowserSection(section: BrowserSection, report: Report): void {
  checkKnown(report, ["browser", "engine"], ["browser engine", section.engine], ["cdp"]);
  checkCommands(section, report);
  checkScope(section, report);
  for (const field of section.state?.fields ?? []) {
    checkKnown(report, ["browser", "state", "fields"], ["page state field", field], STATE_FIELDS);
  }
}
