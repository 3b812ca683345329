/** Rules about the order of an argv. */
import type { DeclaredArg } from "../../core/args/spec.ts";
import { itemsOf, own } from "../../core/data.ts";
import { isWholeArg } from "../../core/template/argv.ts";
import type { CommandTemplate } from "../../core/template/command.ts";
import type { Condition } from "../../core/template/condition.ts";
import { placeholderNames } from "../../core/template/placeholders.ts";
import type { Token } from "../../core/template/tokens.ts";
import { quoted } from "../../core/text.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import { forEachStage, type Rule } from "./subject.ts";
import { isFlag, takesValue } from "./value_flags.ts";

/** The arguments of a token that holds no other placeholder. */
function argsOf(token: Token, { slots }: CommandTemplate): DeclaredArg[] {
  const used = token.kind === "text" ? placeholderNames(token.parts) : [];
  const args = used.map((name) => slots.get(name)!).flatMap((s) => "arg" in s ? [s.arg] : []);
  return args.length === used.length ? args : [];
}

function mayBeAbsent({ name, definition }: DeclaredArg, { section }: CommandTemplate): boolean {
  if (definition.required && definition.default === undefined) return false;
  return itemsOf(definition.default ?? own(section.defaults, name)).every((item) => item === "");
}

/** Whether a condition can hold only when the argument has a value. */
function ensures(when: Condition, { name }: DeclaredArg): boolean {
  return when.every((all) =>
    all.some((test) =>
      test.name === name && test.equal !== (test.pattern?.matches("") ?? test.literal === "")
    )
  );
}

/** The flag that a token starts with, or may give. */
function flagIn(token: Token | undefined): string | undefined {
  if (token?.kind === "conditional") return flagIn(token.tokens[0]);
  if (token?.kind === "mapping") return [...token.flags.values()].flat().find(isFlag);
  const start = token?.kind === "text" ? token.parts[0] : token?.text;
  return typeof start === "string" && isFlag(start) ? start : undefined;
}

/** The flag whose value is the token at `index`, if it has one. */
function flagOf(
  tokens: readonly Token[],
  index: number,
  command: CommandTemplate,
): string | undefined {
  const [before, token, after] = [tokens[index - 1], tokens[index]!, tokens[index + 1]];
  const [arg] = argsOf(token, command);
  if (before?.kind !== "literal" || !arg || flagIn(token)) return undefined;
  const flagFollows = flagIn(after) !== undefined;
  return takesValue(command.program, before.text, arg, flagFollows) ? before.text : undefined;
}

function joinedForm(flag: string, name: string): string {
  return `"${flag}${flag.length > 2 ? "=" : ""}{${name}}"`;
}

export const danglingFlag: Rule = forEachStage((command, report) => {
  const check = (tokens: readonly Token[], at: KeyPath, when?: Condition): void =>
    tokens.forEach((token, index) => {
      if (token.kind === "conditional") {
        return check(token.tokens, ["command", "conditionals", token.name, "template"], token.when);
      }
      const flag = flagOf(tokens, index, command);
      const args = argsOf(token, command);
      const droppable = args.every((arg) =>
        mayBeAbsent(arg, command) && !(when && ensures(when, arg))
      );
      if (flag === undefined || !droppable) return;
      const { name } = args[0]!;
      report(
        at,
        `without '${name}', ${quoted(flag)} stays behind and takes the next token as its value`,
        `write ${joinedForm(flag, name)} as one token, put both in a conditional, ` +
          `or make '${name}' required`,
      );
    });
  check(command.tokens, command.at);
});

export const misplacedEndOfOptions: Rule = forEachStage((command, report) => {
  if (!command.section.end_of_options) return;
  const at = [...command.at.slice(0, -1), "end_of_options"];
  for (const [index, token] of command.tokens.entries()) {
    if (!isWholeArg(token, command)) continue;
    const arg = argsOf(token, command)[0]!;
    const flag = flagOf(command.tokens, index, command);
    if (flag !== undefined) {
      return report(
        at,
        `'--' would land between ${quoted(flag)} and its value '{${arg.name}}'`,
        `write ${joinedForm(flag, arg.name)} as one token, ` +
          'or remove end_of_options and put "--" in exec yourself',
      );
    }
    const later = command.tokens.slice(index + 1).map(flagIn).find(Boolean);
    if (later !== undefined) {
      return report(
        at,
        `'--' would land before '{${arg.name}}', so ${quoted(later)} would not be read as a flag`,
        `move every flag before '{${arg.name}}', or remove end_of_options`,
      );
    }
    if (!mayBeAbsent(arg, command)) return;
  }
});
