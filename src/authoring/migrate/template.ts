/** The step that turns each `template` into `exec`. */
import { backendOf } from "../../backends/table.ts";
import { ToolCladError } from "../../core/errors.ts";
import { COMMAND_KEYS } from "../../core/template/keys.ts";
import { tokenizeTemplate } from "../../core/template/tokenize.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import type { TomlDocument } from "./document.ts";
import { commandSections, type Migration, type Step } from "./step.ts";

/** The key that gives a section's argv or request, in the order in which they win. */
function formOf(document: TomlDocument, section: KeyPath): string | undefined {
  return ["http", "executor", "exec", "template"]
    .find((key) => document.get([...section, key]) !== undefined);
}

function spacedArgs(document: TomlDocument, owner: KeyPath): KeyPath[] {
  return document.keys([...owner, "args"])
    .map((name) => [...owner, "args", name, "allow_whitespace"])
    .filter((path) => document.get(path) === true);
}

/**
 * `exec` honours `allow_whitespace` and `template` does not, so these keys would start to count.
 * `undefined` if one is shared with a command for which it counts already.
 */
function waking(document: TomlDocument, section: KeyPath): KeyPath[] | undefined {
  const [top, ...commands] = commandSections(document) as [KeyPath, ...KeyPath[]];
  const shared = spacedArgs(document, []);
  if (commands.length === 0) {
    const tables = Object.fromEntries(document.keys([]).map((key) => [key, document.get([key])]));
    return backendOf(tables)?.keys === COMMAND_KEYS ? shared : [];
  }
  const sourceOf = (command: KeyPath): KeyPath => formOf(document, command) ? command : top;
  const counts = commands.some((command) => formOf(document, sourceOf(command)) !== "template");
  if (counts && shared.length > 0) return undefined;
  const users = commands.filter((command) => `${sourceOf(command)}` === `${section}`);
  return [...shared, ...users.flatMap((command) => spacedArgs(document, command))];
}

function convert({ document, changed }: Migration, section: KeyPath): void {
  const at = [...section, "template"];
  const template = document.get(at);
  if (typeof template !== "string") return;
  const winner = formOf(document, section);
  if (winner === "exec" || winner === "executor") {
    document.remove(at);
    return changed(at, `removed, since ${winner} is used in its place`);
  }
  const keys = waking(document, section);
  // Either change would be a guess. The loader goes on warning of the template.
  if (!keys) return;
  try {
    document.replace(at, "exec", tokenizeTemplate(template));
  } catch (thrown) {
    // The loader reports a template that cannot be split, which makes it a decision.
    if (thrown instanceof ToolCladError) return;
    throw thrown;
  }
  changed(at, "rewritten as exec");
  for (const path of keys) {
    document.set(path, false);
    changed(path, "set to false: template ignored it, and exec would start to admit spaces");
  }
}

export const templateToExec: Step = (migration) => {
  for (const section of commandSections(migration.document)) convert(migration, section);
};
