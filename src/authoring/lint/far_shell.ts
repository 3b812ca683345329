import { ARG_TYPES } from "../../core/args/types.ts";
import type { CommandTemplate } from "../../core/template/command.ts";
import { shellWords } from "../../core/template/far_shell.ts";
import type { Word } from "../../core/template/filled.ts";
import { fill, placeholderNames } from "../../core/template/placeholders.ts";
import type { Token } from "../../core/template/tokens.ts";
import { forEachStage, type Rule } from "./subject.ts";

/** A token as words, each marked with the text arguments in it. */
function wordsOf(token: Token, command: CommandTemplate): Word[] {
  if (token.kind === "literal") return [{ text: token.text, spans: [] }];
  if (token.kind === "conditional") return token.tokens.flatMap((inner) => wordsOf(inner, command));
  if (token.kind === "mapping") return [];
  const spans = placeholderNames(token.parts).flatMap((name) => {
    const slot = command.slots.get(name);
    const arg = (slot?.kind === "arg" || slot?.kind === "relative") && slot.arg;
    const isOpen = arg && !ARG_TYPES[arg.type].bare && !arg.definition.allowed;
    return isOpen ? [{ arg, start: 0, end: 0 }] : [];
  });
  return [{ text: fill(token.parts, () => "x"), spans }];
}

export const farShell: Rule = forEachStage((command, report) => {
  const words = command.tokens.flatMap((token) => wordsOf(token, command));
  const read = shellWords([{ text: command.program, spans: [] }, ...words]);
  for (const name of new Set(read.flatMap(({ spans }) => spans.map(({ arg }) => arg.name)))) {
    report(
      command.at,
      `a shell on the far side reads '${name}' again, so a value with a space or a wildcard is ` +
        "refused, and a path is checked against this machine's files",
      "write the command without ssh, name the machine under [hosts] in toolclad.toml, " +
        "and run the tool there",
    );
  }
});
