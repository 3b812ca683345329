/** Compiles `[session]`: its start-up command, and a tool for each kind of line. */
import { declarePattern, specFor } from "../../core/args/declare.ts";
import { AS_DATA } from "../../core/args/declare_all.ts";
import { LINE_ARG } from "../../core/args/spec.ts";
import { type CommandTemplate, compileStartup } from "../../core/template/command.ts";
import type { Findings } from "../../core/toml/findings.ts";
import type { CommandLoading, Compiled, CompiledCommand } from "../backend.ts";
import type { SessionSection } from "./keys.ts";
import { checkSessionLine, MAX_LINE_BYTES } from "./line.ts";

export interface SessionSpec extends Compiled {
  readonly command: CommandTemplate;
  readonly section: SessionSection;
}

export function compileSession(
  section: SessionSection,
  _: unknown,
  { error }: Findings,
): SessionSpec {
  const { ready_pattern, sentinel_command: sentinel } = section;
  declarePattern(ready_pattern, ["session", "ready_pattern"], error);
  if (sentinel !== undefined && !/^\P{Cc}*\{_sentinel\}\P{Cc}*$/u.test(sentinel)) {
    const message = "sentinel_command must be one line that holds {_sentinel}";
    const help = "write a command that prints it, such as .print {_sentinel}";
    error(["session", "sentinel_command"], message, help);
  }
  const maxBytes = section.interaction.output_max_bytes;
  return { section, command: compileStartup(section, error), maxBytes };
}

function compileLine(
  name: string,
  session: SessionSection,
  { findings, egress, declare }: CommandLoading,
): CompiledCommand {
  const section = session.commands![name]!;
  const at = ["session", "commands", name];
  const pattern = declarePattern(section.pattern, [...at, "pattern"], findings.error);
  const written = { ...section.args };
  if (section.extract_target) {
    if (pattern && !pattern.groupNames.includes("target")) {
      const help = "mark the target in the pattern: (?P<target>\\S+)";
      findings.error([...at, "extract_target"], "extract_target needs a group named target", help);
    }
    const target = written.target ?? { type: "scope_target", block_internal: egress };
    written.target = { ...target, required: true, scope_check: true };
  }
  const groups = declare(name, written, section.args);
  for (const arg of groups.keys()) {
    if (arg !== LINE_ARG && (!pattern || pattern.groupNames.includes(arg))) continue;
    groups.delete(arg);
    const help = `a session command's arguments check the groups of its pattern: (?P<name>...)`;
    findings.warn([...at, "args", arg], `argument '${arg}' checks no part of the line`, help);
  }
  const definition = {
    type: "literal_text",
    required: true,
    description: "The whole line to send.",
    pattern: section.pattern,
    ...section.pattern_description && { pattern_description: section.pattern_description },
    max_length: MAX_LINE_BYTES,
  };
  const line = specFor({ name: LINE_ARG, type: "literal_text", definition, pattern }, AS_DATA);
  const check = (text: string): void => checkSessionLine(text, session);
  return {
    name,
    section,
    args: new Map([[LINE_ARG, line]]),
    line: pattern && { pattern, groups, check },
  };
}

export function sessionCommands(
  { section }: SessionSpec,
  loading: CommandLoading,
): CompiledCommand[] {
  return Object.keys(section.commands ?? {}).map((name) => compileLine(name, section, loading));
}
