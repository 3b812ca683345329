/** Compiles `[command]`, and the start-up command of `[session]`. */
import type { DeclaredArg } from "../args/spec.ts";
import { LIMITS } from "../limits.ts";
import { rereadsWords } from "../programs.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { compileEnvironment } from "./environment.ts";
import type { CommandSection } from "./keys.ts";
import { lonePlaceholder, type Parts, secretsIn, splitPlaceholders } from "./placeholders.ts";
import {
  BUILT_INS,
  compileToken,
  declareSplices,
  type Slot,
  type Token,
  tokensOf,
  type Vocabulary,
} from "./tokens.ts";

export interface CommandTemplate {
  /** Which key gave the argv. */
  readonly form: "exec" | "template" | "executor" | "startup_command";
  readonly at: KeyPath;
  /** argv[0]; empty if the section is broken. */
  readonly program: string;
  readonly tokens: readonly Token[];
  /** Whether each argv must be checked for what the program would read into its words. */
  readonly rereadsWords: boolean;
  /** Every single-value placeholder in the tokens, the conditionals and `env`. */
  readonly slots: ReadonlyMap<string, Slot>;
  readonly section: CommandSection;
  /** The argument that is fed to the program. */
  readonly stdin: DeclaredArg | undefined;
  readonly env: readonly (readonly [name: string, value: Parts])[];
  /** The further stages of a pipe. They share this one's slots, folder and variables. */
  readonly pipe?: readonly CommandTemplate[];
}

/** Every program of a command, in order. */
export function stagesOf(command: CommandTemplate | undefined): CommandTemplate[] {
  return command ? [command, ...command.pipe ?? []] : [];
}

/** The secrets that a command's variables name. */
export function secretsOf(command: CommandTemplate | undefined): string[] {
  return command?.env.flatMap(([, parts]) => secretsIn(parts)) ?? [];
}

function compileArgv(
  texts: readonly string[] | undefined,
  at: KeyPath,
  names: Vocabulary,
): Pick<CommandTemplate, "at" | "program" | "tokens" | "rereadsWords" | "slots" | "section"> {
  const [first = "", ...rest] = texts ?? [];
  const head = splitPlaceholders(first);
  const literal = head.every((part) => typeof part === "string");
  if (texts && (first === "" || !literal)) {
    names.report(
      at,
      "argv[0] must be a program's name, with no placeholder",
      "name the program itself",
    );
  }
  const tokens = rest.map((text) => compileToken(text, at, names));
  return {
    at,
    program: literal ? head.join("") : "",
    tokens,
    rereadsWords: rereadsWords(first),
    slots: names.slots,
    section: names.section,
  };
}

function stdinArg({ section, args, report }: Vocabulary): DeclaredArg | undefined {
  if (section.stdin === undefined) return undefined;
  const arg = args.get(lonePlaceholder(splitPlaceholders(section.stdin)) ?? "");
  if (!arg) {
    report(
      ["command", "stdin"],
      "command.stdin must be one declared argument",
      'write stdin = "{name}"',
    );
  }
  return arg;
}

function compilePipe(names: Vocabulary): CommandTemplate[] {
  const { pipe = [], end_of_options: _, success_exit_codes: __, ...shared } = names.section;
  if (pipe.length >= LIMITS.stages) {
    names.report(["command", "pipe"], `a pipe is limited to ${LIMITS.stages} programs`);
  }
  return pipe.map((stage, index) => {
    const own = { ...names, section: { ...shared, ...stage } };
    const argv = compileArgv(stage.exec || undefined, ["command", "pipe", `${index}`, "exec"], own);
    return { form: "exec", ...argv, stdin: undefined, env: [] };
  });
}

export function compileCommand(
  section: CommandSection,
  args: ReadonlyMap<string, DeclaredArg>,
  report: Report,
): CommandTemplate {
  const names = {
    args,
    section,
    builtIns: BUILT_INS,
    splices: new Map(),
    slots: new Map(),
    report,
  };
  declareSplices(names);
  const form = (["executor", "exec", "template"] as const).find((key) =>
    section[key] !== undefined
  );
  if (!form) {
    report(
      ["command", "exec"],
      "[command] must have template, exec, or executor",
      'add exec = ["program", "{arg}"]',
    );
  }
  const at = ["command", form ?? "exec"];
  const texts = form === "executor"
    ? [section.executor!]
    : form === "template"
    ? tokensOf(section.template!, at, report)
    : section.exec;
  return {
    form: form ?? "exec",
    ...compileArgv(texts, at, names),
    stdin: stdinArg(names),
    pipe: compilePipe(names),
    env: compileEnvironment(section.env ?? {}, ["command", "env"], names),
  };
}

export function compileStartup(
  session: Pick<CommandSection, "cwd" | "env"> & { readonly startup_command: string },
  report: Report,
): CommandTemplate {
  const at = ["session", "startup_command"];
  const section = session.cwd === undefined ? {} : { cwd: session.cwd };
  const names = {
    args: new Map(),
    section,
    builtIns: [],
    splices: new Map(),
    slots: new Map(),
    report,
  };
  return {
    form: "startup_command",
    ...compileArgv(tokensOf(session.startup_command, at, report), at, names),
    stdin: undefined,
    env: compileEnvironment(session.env ?? {}, ["session", "env"], names),
  };
}

/** The tokens that hold placeholders, those inside conditionals included. */
export function textTokens(tokens: readonly Token[]): Parts[] {
  return tokens.flatMap((token) =>
    token.kind === "text"
      ? [token.parts]
      : token.kind === "conditional"
      ? textTokens(token.tokens)
      : []
  );
}

/** argv[0] as it is looked up. An executor is a file of the project, never a name on the PATH. */
export function programPath({ form, program }: CommandTemplate): string {
  return form === "executor" && !program.includes("/") ? `./${program}` : program;
}
