/** The load-time rules that span more than one key. */
import type { DeclaredArg } from "../core/args/spec.ts";
import { isNetworkType } from "../core/args/types.ts";
import { lazy } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { isInterpreter, programName } from "../core/programs.ts";
import type { CommandTemplate } from "../core/template/command.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { KeyPath, Report } from "../core/toml/source.ts";
import type { BackendKind } from "./contract.ts";
import type { Manifest } from "./keys.ts";

export function checkSections(manifest: Manifest, backend: BackendKind, report: Report): void {
  const { tool, command, output, mcp } = manifest;
  checkName("tool", tool.name, ["tool", "name"], report);
  if (backend === "callback") return;
  if (backend === "command" && !command) {
    const help =
      'add [command], [http], [mcp], [session] or [browser], or set dispatch = "callback"';
    report(["command"], "missing [command] section", help);
  }
  if (!output) report(["output"], "missing [output] section", 'add [output] with format = "text"');
  const sent = new Set<string>();
  for (const arg of mcp ? Object.keys(manifest.args) : []) {
    const name = mcp!.field_map && Object.hasOwn(mcp!.field_map, arg) ? mcp!.field_map[arg]! : arg;
    if (sent.has(name)) {
      report(
        ["mcp", "field_map", arg],
        `two arguments would be sent as ${quoted(name)}`,
        "map one elsewhere",
      );
    }
    sent.add(name);
  }
  for (const arg of Object.keys(mcp?.field_map ?? {})) {
    if (Object.hasOwn(manifest.args, arg)) continue;
    const help = suggestion(arg, Object.keys(manifest.args)) ??
      "its keys are this manifest's arguments";
    report(
      ["mcp", "field_map", arg],
      `field_map names the undeclared argument ${quoted(arg)}`,
      help,
    );
  }
}

/** Names may hold `-` and `.`, but placeholders and an executor's variables cannot. */
export function checkNamesInUse({ args, command, http }: Manifest, report: Report): void {
  const written = lazy(() => JSON.stringify([command, http]));
  const variables = new Set<string>();
  for (const name of Object.keys(args)) {
    const plain = name.replace(/\W/g, "_");
    const used = plain !== name &&
      [`{${name}}`, `{_${name}_flags}`, `{_${name}_ip}`, `{_${name}_relative}`]
        .find((form) => written().includes(form));
    if (used) {
      const message = `'${used}' would be sent as it is: a placeholder cannot hold '-' or '.'`;
      report(["args", name], message, `rename the argument to ${plain}`);
    }
    if (command?.executor !== undefined && variables.has(plain.toUpperCase())) {
      const message = `two arguments would be TOOLCLAD_ARG_${plain.toUpperCase()}`;
      report(["args", name], message, "rename one");
    }
    variables.add(plain.toUpperCase());
  }
  for (const name of Object.keys(command?.conditionals ?? {}).filter((name) => /\W/.test(name))) {
    const message = `${quoted(`{_${name}}`)} cannot be a placeholder`;
    report(["command", "conditionals", name], message, "use letters, digits and '_'");
  }
}

export function checkProgram({ tool }: Manifest, command: CommandTemplate, report: Report): void {
  const { program, form, at } = command;
  if (program === "") return;
  if (isInterpreter(program) && !tool.allow_interpreter) {
    const message = `${quoted(program)} is an interpreter; set allow_interpreter = true to run it`;
    report(at, message, "it can run any code; prefer naming the real program");
  }
  if (form !== "exec" && form !== "template") return;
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
