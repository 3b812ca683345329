import type { DeclaredArg } from "../../core/args/spec.ts";
import { variableFor } from "../../core/names.ts";
import { type CommandTemplate, compileCommand } from "../../core/template/command.ts";
import type { CommandSection } from "../../core/template/keys.ts";
import { namesUsedBy } from "../../core/template/usage.ts";
import { quoted } from "../../core/text.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { Report } from "../../core/toml/source.ts";
import type { Compiled } from "../backend.ts";

export interface CommandSpec extends Compiled {
  readonly command: CommandTemplate;
}

/** The variable in which an executor gets an argument. */
export function executorVariable(arg: string): string {
  return variableFor("ARG", arg);
}

function checkNames(section: CommandSection, args: Iterable<string>, report: Report): void {
  const variables = new Set<string>();
  for (const name of section.executor === undefined ? [] : args) {
    const variable = executorVariable(name);
    if (variables.has(variable)) {
      report(["args", name], `two arguments would be ${variable}`, "rename one");
    }
    variables.add(variable);
  }
  for (const name of Object.keys(section.conditionals ?? {}).filter((name) => /\W/.test(name))) {
    const message = `${quoted(`{_${name}}`)} cannot be a placeholder`;
    report(["command", "conditionals", name], message, "use letters, digits and '_'");
  }
}

export function compileCommandSection(
  section: CommandSection,
  args: ReadonlyMap<string, DeclaredArg>,
  findings: Findings,
): CommandSpec {
  checkNames(section, args.keys(), findings.error);
  const command = compileCommand(section, args, findings.error);
  if (command.form === "template") {
    const help = "toolclad migrate rewrites it as exec";
    findings.warn(command.at, "[command] template is deprecated", help);
  }
  return { command, used: namesUsedBy(command) };
}
