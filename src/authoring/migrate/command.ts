/** The steps that bring `[command]` up to date. */
import { backendOf } from "../../backends/table.ts";
import { ToolCladError } from "../../core/errors.ts";
import { COMMAND_KEYS } from "../../core/template/keys.ts";
import { ESCAPED_OR_QUOTED, tokenizeTemplate } from "../../core/template/tokenize.ts";
import { BUILT_INS } from "../../core/template/tokens.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import type { TomlDocument } from "./document.ts";
import type { Migration, Step } from "./step.ts";

const TEMPLATE = ["command", "template"];
const EXEC = ["command", "exec"];
const BRACES = /\{\{|\}\}|\{([\w:.-]+)\}|[{}]/g;

/** Rewrites the template and those of the conditionals. */
function rewriteLines(
  { document, changed }: Migration,
  rewrite: (line: string) => string,
  message: string,
): void {
  const conditionals = document.keys(["command", "conditionals"])
    .map((name): KeyPath => ["command", "conditionals", name, "template"]);
  for (const path of [TEMPLATE, ...conditionals]) {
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
  const names = [...document.keys(["args"]), ...document.keys(["command", "defaults"])];
  const isPlaceholder = (name: string): boolean => name.startsWith("_") || names.includes(name);
  rewriteLines(
    migration,
    (line) => line.replace(ESCAPED_OR_QUOTED, (span) => liftPlaceholders(span, isPlaceholder)),
    "took placeholders out of quotes, since a value is never split; other braces are doubled",
  );
};

/** What each old alias stood for, unless the manifest gives that name a meaning of its own. */
function aliasesOf(document: TomlDocument): Map<string, string> {
  const [mappings = [], conditionals = [], defaults = []] = ["mappings", "conditionals", "defaults"]
    .map((table) => document.keys(["command", table]));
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

export const renameAliases: Step = (migration) => {
  const { document, changed } = migration;
  for (const [alias, name] of aliasesOf(document)) {
    const rename = (text: string): string =>
      text.replace(BRACES, (whole, found) => found === alias ? `{${name}}` : whole);
    const message = `renamed {${alias}} to {${name}}`;
    rewriteLines(migration, rename, message);
    const exec = document.get(EXEC);
    for (const [index, token] of Array.isArray(exec) ? exec.entries() : []) {
      if (typeof token !== "string" || rename(token) === token) continue;
      document.setItem(EXEC, index, rename(token));
      changed(EXEC, message);
    }
  }
};

/** `exec` honours `allow_whitespace` and `template` does not, so the key would start to count. */
function keepWhitespaceOut({ document, changed }: Migration): void {
  const sections = Object.fromEntries(document.keys([]).map((key) => [key, document.get([key])]));
  const otherBackend = backendOf(sections)?.keys !== COMMAND_KEYS;
  for (const name of otherBackend ? [] : document.keys(["args"])) {
    const path = ["args", name, "allow_whitespace"];
    if (document.get(path) !== true) continue;
    document.set(path, false);
    changed(path, "set to false: template ignored it, and exec would start to admit spaces");
  }
}

export const templateToExec: Step = (migration) => {
  const { document, changed } = migration;
  const template = document.get(TEMPLATE);
  if (typeof template !== "string") return;
  const winner = ["executor", "exec"].find((key) => document.get(["command", key]) !== undefined);
  if (winner) {
    document.remove(TEMPLATE);
    return changed(TEMPLATE, `removed, since ${winner} is used in its place`);
  }
  try {
    document.replace(TEMPLATE, "exec", tokenizeTemplate(template));
  } catch (thrown) {
    // The loader reports a template that cannot be split, which makes it a decision.
    if (thrown instanceof ToolCladError) return;
    throw thrown;
  }
  changed(TEMPLATE, "rewritten as exec");
  keepWhitespaceOut(migration);
};
