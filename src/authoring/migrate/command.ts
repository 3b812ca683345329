/** The steps that bring the placeholders of a command up to date. */
import { ESCAPED_OR_QUOTED } from "../../core/template/tokenize.ts";
import { BUILT_INS } from "../../core/template/tokens.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import type { TomlDocument } from "./document.ts";
import { commandSections, type Migration, type Step } from "./step.ts";

const BRACES = /\{\{|\}\}|\{([\w:.-]+)\}|[{}]/g;

/** The keys of a table that a section has, or inherits. */
function keysIn(document: TomlDocument, section: KeyPath, table: string): string[] {
  const inherited = table === "args" ? [table] : ["command", table];
  return [...new Set([...document.keys(inherited), ...document.keys([...section, table])])];
}

/** Rewrites a section's template and those of its conditionals. */
function rewriteLines(
  { document, changed }: Migration,
  section: KeyPath,
  rewrite: (line: string) => string,
  message: string,
): void {
  const conditionals = document.keys([...section, "conditionals"])
    .map((name): KeyPath => [...section, "conditionals", name, "template"]);
  for (const path of [[...section, "template"], ...conditionals]) {
    const line = document.get(path);
    if (typeof line !== "string" || rewrite(line) === line) continue;
    document.set(path, rewrite(line));
    changed(path, message);
  }
}

/** Closes the quotes round each placeholder, and doubles the braces that are only text. */
function liftPlaceholders(span: string, isPlaceholder: (name: string) => boolean): string {
  const quote = span[0]!;
  const inner = span.slice(1, -1);
  const escapes = quote === '"' ? /\\.|\{\{/gs : /\{\{/g;
  if (quote === "\\" || !inner.replace(escapes, "").includes("{")) return span;
  // Without any {{, the author was not escaping, and }} closes two JSON objects.
  const doubles = inner.includes("{{");
  const pieces = [""];
  const braces = new RegExp(`${quote === '"' ? "\\\\.|" : ""}${BRACES.source}|[^]`, "gs");
  for (const [text, name] of inner.matchAll(braces)) {
    if (name !== undefined && isPlaceholder(name)) pieces.push(text, "");
    else {
      const kept = text[0] === "\\" || (doubles && (text === "{{" || text === "}}"));
      pieces[pieces.length - 1] += kept ? text : text.replace(/[{}]/g, "$&$&");
    }
  }
  return pieces.map((piece, index) => index % 2 || !piece ? piece : quote + piece + quote).join("");
}

export const unquotePlaceholders: Step = (migration) => {
  const { document } = migration;
  for (const section of commandSections(document)) {
    const names = ["args", "defaults"].flatMap((table) => keysIn(document, section, table));
    const isPlaceholder = (name: string): boolean => name.startsWith("_") || names.includes(name);
    rewriteLines(
      migration,
      section,
      (line) => line.replace(ESCAPED_OR_QUOTED, (span) => liftPlaceholders(span, isPlaceholder)),
      "took placeholders out of quotes, since a value is never split; other braces are doubled",
    );
  }
};

/** What each old alias stood for, unless the manifest gives that name a meaning of its own. */
function aliasesOf(document: TomlDocument, section: KeyPath): Map<string, string> {
  const [mappings = [], conditionals = [], defaults = []] = ["mappings", "conditionals", "defaults"]
    .map((table) => keysIn(document, section, table));
  const aliases = new Map<string, string>([
    ...mappings.map((arg) => [`_${arg}`, `_${arg}_flags`] as const),
    ...conditionals.map((name) => [`_cond_${name}`, `_${name}`] as const),
  ]);
  const scan = mappings.length === 1 ? mappings[0] : mappings.find((arg) => arg === "scan_type");
  if (scan !== undefined) aliases.set("_scan_flags", `_${scan}_flags`);
  const taken = [
    ...BUILT_INS,
    ...defaults,
    ...mappings.map((arg) => `_${arg}_flags`),
    ...conditionals.map((name) => `_${name}`),
  ];
  for (const name of taken) aliases.delete(name);
  return aliases;
}

function renameAliasesIn(migration: Migration, section: KeyPath): void {
  const { document, changed } = migration;
  const at = [...section, "exec"];
  for (const [alias, name] of aliasesOf(document, section)) {
    const rename = (text: string): string =>
      text.replace(BRACES, (whole, found) => found === alias ? `{${name}}` : whole);
    const message = `renamed {${alias}} to {${name}}`;
    rewriteLines(migration, section, rename, message);
    const exec = document.get(at);
    for (const [index, token] of Array.isArray(exec) ? exec.entries() : []) {
      if (typeof token !== "string" || rename(token) === token) continue;
      document.setItem(at, index, rename(token));
      changed(at, message);
    }
  }
}

export const renameAliases: Step = (migration) => {
  for (const section of commandSections(migration.document)) renameAliasesIn(migration, section);
};
