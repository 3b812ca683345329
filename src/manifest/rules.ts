/** The load-time rules that span more than one key. */
import type { AnyBackend } from "../backends/backend.ts";
import { BACKEND_KEYS, backendOf, backendsIn } from "../backends/table.ts";
import type { DeclaredArg } from "../core/args/spec.ts";
import { isNetworkType } from "../core/args/types.ts";
import { lazy } from "../core/data.ts";
import { isInterpreter, programName } from "../core/programs.ts";
import { type CommandTemplate, stagesOf } from "../core/template/command.ts";
import { quoted } from "../core/text.ts";
import type { Findings } from "../core/toml/findings.ts";
import type { KeyPath, Report } from "../core/toml/source.ts";
import type { Manifest } from "./keys.ts";

/** The backend that carries out the manifest's calls, unless it has none. */
export function checkSections(
  manifest: Manifest,
  { error, warn }: Findings,
): AnyBackend | undefined {
  const { tool, output } = manifest;

  const backend = backendOf(manifest);
  for (const { name } of backendsIn(manifest).slice(1)) {
    const message = `[${name}] has no effect, since this manifest is run by its [${backend!.name}]`;
    warn([name], message, "remove one of the two, or move it to a manifest of its own");
  }
  if (tool.dispatch !== "exec") return backend;
  if (!backend) {
    const others = Object.keys(BACKEND_KEYS).map((name) => `[${name}]`).sort().join(", ");
    const help = `add one of ${others}, or set dispatch = "callback"`;
    error(["command"], "missing [command] section", help);
  }
  if (!output) error(["output"], "missing [output] section", 'add [output] with format = "text"');
  return backend;
}

/** What guards a program does nothing for a backend that starts none. */
export function warnOfIdleTables({ tool }: Manifest, backend: AnyBackend, warn: Report): void {
  if (!backend.startsNoProgram) return;
  for (const key of (["limits", "programs", "sandbox"] as const).filter((key) => tool[key])) {
    warn(
      ["tool", key],
      `[tool.${key}] has no effect, since this tool starts no program`,
      "remove it",
    );
  }
}

/** Names may hold `-` and `.`, but placeholders cannot. */
export function checkNamesInUse(args: Iterable<string>, section: unknown, report: Report): void {
  const written = lazy(() => JSON.stringify([section]));
  for (const name of args) {
    const plain = name.replace(/\W/g, "_");
    const used = plain !== name &&
      [`{${name}}`, `{_${name}_flags}`, `{_${name}_ip}`, `{_${name}_relative}`]
        .find((form) => written().includes(form));
    if (!used) continue;
    const message = `'${used}' would be sent as it is: a placeholder cannot hold '-' or '.'`;
    report(["args", name], message, `rename the argument to ${plain}`);
  }
}

export function checkProgramNames(
  { tool }: Manifest,
  command: CommandTemplate,
  report: Report,
): void {
  for (const { program, at } of tool.allow_interpreter ? [] : stagesOf(command)) {
    if (!isInterpreter(program)) continue;
    const message = `${quoted(program)} is an interpreter; set allow_interpreter = true to run it`;
    report(at, message, "it can run any code, so prefer the real program; the key goes in [tool]");
  }
  const { program, form, at } = command;
  if (program === "" || (form !== "exec" && form !== "template")) return;
  if (tool.binary === undefined) {
    const message = "a tool that runs a program must specify tool.binary";
    report(["tool", "binary"], message, `add binary = ${JSON.stringify(programName(program))}`);
  } else if (programName(tool.binary) !== programName(program)) {
    const message = `argv[0] ${quoted(program)} does not match tool.binary ${quoted(tool.binary)}`;
    report(at, message, "name the same program in both");
  }
}

/** A tool that reaches the network must keep each of its targets away from internal hosts. */
export function checkEgress(
  { name, type, definition }: DeclaredArg,
  at: KeyPath,
  report: Report,
): void {
  if (!isNetworkType(type)) return;
  if (definition.type !== type) {
    const message =
      `argument '${name}' is a network target, but custom types cannot carry block_internal`;
    report(
      [...at, "type"],
      message,
      `use type = "${type}" with block_internal = true`,
      "custom_target",
    );
  } else if (!definition.block_internal) {
    const message =
      `the tool reaches the network, but block_internal is not set on argument '${name}'`;
    report(
      at,
      message,
      "add block_internal = true; allow_internal in the scope file admits private targets",
      "unguarded_target",
    );
  }
}
