/** The operations of a session or a browser: one for each declared command. */
import { BROWSER_COMMANDS, checkBrowserSection } from "../backends/browser/built_in_commands.ts";
import type { SubCommand } from "../backends/live_keys.ts";
import type { SessionCommand } from "../backends/session/keys.ts";
import { LINE_ARG, MAX_LINE_BYTES } from "../backends/session/line.ts";
import { declarePattern, specFor } from "../core/args/declare.ts";
import { AS_DATA, declareArgs, specifyArgs } from "../core/args/declare_all.ts";
import type { ArgDefinition, CustomTypes } from "../core/args/keys.ts";
import type { ArgSpec } from "../core/args/spec.ts";
import { mapValues, own, type Table } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { RISK_TIERS } from "../core/risk.ts";
import type { Findings } from "../core/toml/findings.ts";
import type { KeyPath } from "../core/toml/source.ts";
import type { Operation } from "./contract.ts";
import type { Manifest } from "./keys.ts";
import { checkEgress } from "./rules.ts";

/** An operation before its contract exists. */
export type Draft = Omit<Operation, "contract">;

/** What compiling a command needs to know of its manifest. */
export interface Parent {
  readonly manifest: Manifest;
  readonly customTypes: CustomTypes;
  readonly egress: boolean;
  readonly findings: Findings;
}

function facts(
  name: string,
  command: SubCommand,
  at: KeyPath,
  parent: Parent,
): Omit<Draft, "args"> {
  const { tool } = parent.manifest;
  checkName("command", name, at, parent.findings.error);
  const tier = Math.max(RISK_TIERS.indexOf(tool.risk_tier), RISK_TIERS.indexOf(command.risk_tier));
  return {
    name: `${tool.name}.${name}`,
    subCommand: name,
    description: command.description,
    riskTier: RISK_TIERS[tier]!,
    humanApproval: tool.human_approval || command.human_approval === true,
  };
}

/** The egress lint covers what the manifest wrote, not what is built in. */
function commandArgs(
  all: Table<ArgDefinition>,
  { args: written }: SubCommand,
  at: KeyPath,
  { customTypes, egress, findings }: Parent,
): Map<string, ArgSpec> {
  const declared = declareArgs(all, customTypes, [...at, "args"], findings.error);
  for (const arg of declared.values()) {
    if (egress && own(written, arg.name)) {
      checkEgress(arg, [...at, "args", arg.name], findings.error);
    }
  }
  return specifyArgs(declared, () => AS_DATA, [...at, "args"], findings.error);
}

function sessionOperation(name: string, command: SessionCommand, parent: Parent): Draft {
  const { findings } = parent;
  const at = ["session", "commands", name];
  const pattern = declarePattern(command.pattern, [...at, "pattern"], findings.error);
  const written = { ...command.args };
  if (command.extract_target) {
    if (pattern && !pattern.groupNames.includes("target")) {
      const help = "mark the target in the pattern: (?P<target>\\S+)";
      findings.error([...at, "extract_target"], "extract_target needs a group named target", help);
    }
    const target = written.target ?? { type: "scope_target", block_internal: parent.egress };
    written.target = { ...target, required: true, scope_check: true };
  }
  const groups = commandArgs(written, command, at, parent);
  for (const arg of groups.keys()) {
    if (arg !== LINE_ARG && (!pattern || pattern.groupNames.includes(arg))) continue;
    groups.delete(arg);
    const help = `a session command's arguments check the groups of its pattern: (?P<name>...)`;
    findings.warn([...at, "args", arg], `argument '${arg}' checks no part of the line`, help);
  }
  const description = "The whole line to send.";
  const definition = {
    type: "literal_text",
    required: true,
    description,
    pattern: command.pattern,
    max_length: MAX_LINE_BYTES,
  };
  const line = specFor({ name: LINE_ARG, type: "literal_text", definition, pattern }, AS_DATA);
  return {
    ...facts(name, command, at, parent),
    args: new Map([[LINE_ARG, line]]),
    line: pattern && { pattern, groups },
  };
}

export function sessionOperations(parent: Parent): Draft[] {
  const { ready_pattern, sentinel_command, commands = {} } = parent.manifest.session!;
  const { error } = parent.findings;
  declarePattern(ready_pattern, ["session", "ready_pattern"], error);
  if (sentinel_command !== undefined && !/^\P{Cc}*\{_sentinel\}\P{Cc}*$/u.test(sentinel_command)) {
    const help = "write a command that prints it, such as .print {_sentinel}";
    error(
      ["session", "sentinel_command"],
      "sentinel_command must be one line that holds {_sentinel}",
      help,
    );
  }
  return Object.entries(commands).map(([name, command]) => sessionOperation(name, command, parent));
}

export function browserOperations(parent: Parent): Draft[] {
  const browser = parent.manifest.browser!;
  checkBrowserSection(browser, parent.findings.error);
  return Object.entries(browser.commands ?? {}).map(([name, command]) => {
    const at = ["browser", "commands", name];
    const builtIn = own(BROWSER_COMMANDS, name) ?? {};
    const narrowed = mapValues(command.args ?? {}, (written, arg) => {
      const base = own(builtIn, arg);
      // Keys that belong to the built-in type would be errors on another one.
      const kept = base?.type === written.type
        ? base
        : { description: base?.description ?? "", required: base?.required ?? false };
      return { ...kept, ...written, required: kept.required === true || written.required === true };
    });
    return {
      ...facts(name, command, at, parent),
      args: commandArgs({ ...builtIn, ...narrowed }, command, at, parent),
    };
  });
}
