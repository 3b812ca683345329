/** Free text is safe only where nothing reads it as a command line or as a file's name. */
import type { DeclaredArg } from "../args/spec.ts";
import { isFreeText } from "../args/types.ts";
import { isInterpreter, isRemoteShell, programName, readsAtFiles } from "../programs.ts";
import { quoted } from "../text.ts";
import type { Report } from "../toml/source.ts";
import type { CommandTemplate } from "./command.ts";
import { placeholderNames } from "./placeholders.ts";
import type { Token } from "./tokens.ts";

/** In these options of curl and its kind, `<` names a file to send and a line end adds a header. */
const PARSED_OPTION = /^(?:-[FH]|--(?:form|header)(?:[= ]|$))/;

/** For each token that holds the argument, the text before it: the last token's, and its own. */
function leadIns(tokens: readonly Token[], name: string, before = ""): string[] {
  const literal = (token: Token | undefined): string => token?.kind === "literal" ? token.text : "";
  return tokens.flatMap((token, index) => {
    const previous = index === 0 ? before : literal(tokens[index - 1]);
    if (token.kind === "conditional") return leadIns(token.tokens, name, previous);
    if (token.kind !== "text") return [];
    const names = placeholderNames(token.parts);
    if (!names.includes(name) && !names.includes(`_${name}_relative`)) return [];
    // An option that carries its own value takes nothing from the next token.
    const option = /^(?:-\w|--[\w-]+)$/.test(previous) ? previous : "";
    return [option, typeof token.parts[0] === "string" ? token.parts[0] : ""];
  });
}

/** After `sh -c SCRIPT NAME`, all fixed, every further word is a parameter and never code. */
function isFixedScript(program: string, tokens: readonly Token[]): boolean {
  const [flag, script, name] = tokens.map((token) => token.kind === "literal" && token.text);
  return /^(?:sh|dash|bash)$/.test(programName(program)) && /^-[euf]*c$/.test(flag || "") &&
    /^[^-+]/.test(script || "") && Boolean(name);
}

function runsText(program: string, tokens: readonly Token[]): boolean {
  return isRemoteShell(program) || (isInterpreter(program) && !isFixedScript(program, tokens));
}

export function checkFreeText(
  arg: DeclaredArg,
  { form, program, tokens }: CommandTemplate,
  report: Report,
): void {
  if (!isFreeText(arg)) return;
  const isText = arg.type === "literal_text" || arg.type === "json";
  const key = isText ? "type" : "allow_any_name";
  const subject = `the ${isText ? arg.type : key} argument '${arg.name}'`;
  const tighten = isText ? "use the type string" : "remove allow_any_name";
  const refuse = (place: string, help: string): void =>
    report(["args", arg.name, key], `${subject} is not allowed ${place}`, help);
  const places = leadIns(tokens, arg.name);
  if (form === "template") refuse("with template", "use exec; toolclad migrate rewrites it");
  else if (form === "executor") refuse("with an executor", `use exec, or ${tighten}`);
  else if (places.length > 0 && runsText(program, tokens)) {
    refuse(`in the argv of ${quoted(program)}, which could run it as code`, tighten);
  } else if (readsAtFiles(program) && places.some((text) => PARSED_OPTION.test(text))) {
    refuse(`in a form field or a header of ${quoted(program)}`, `use --form-string, or ${tighten}`);
  }
}
