/** Rules about conditionals and mappings. */
import type { ArgSpec } from "../../core/args/spec.ts";
import { isPathType } from "../../core/args/types.ts";
import { describeAccepted, parseItem } from "../../core/args/value.ts";
import { own } from "../../core/data.ts";
import { Rejection } from "../../core/rejection.ts";
import { placeholderNames, splitPlaceholders } from "../../core/template/placeholders.ts";
import { BUILT_INS } from "../../core/template/tokens.ts";
import { quoted } from "../../core/text.ts";
import { type Rule, tokensIn } from "./subject.ts";

/** The text that a condition sees when a caller sends this one, unless it is refused. */
function seenAs(text: string, arg: ArgSpec): string | undefined {
  try {
    return String(parseItem(text, arg).value);
  } catch (thrown) {
    if (thrown instanceof Rejection) return undefined;
    throw thrown;
  }
}

export const impossibleComparison: Rule = ({ contract }, report) => {
  const { command, args } = contract;
  for (const token of tokensIn(contract)) {
    if (token.kind !== "conditional") continue;
    for (const { name, equal, literal, pattern } of token.when.flat()) {
      const arg = args.get(name);
      // A list and a path are rewritten before they are compared.
      if (!arg || pattern || literal === "" || arg.definition.list || isPathType(arg.type)) {
        continue;
      }
      const seen = seenAs(literal, arg);
      const fallback = String(own(command!.section.defaults, name) ?? "");
      if (literal === seen || literal === fallback) continue;
      report(
        ["command", "conditionals", token.name, "when"],
        `'${name}' is never ${quoted(literal)}, so this comparison is always ${!equal}`,
        seen === undefined ? `compare it with ${describeAccepted(arg)}` : `write ${quoted(seen)}`,
      );
    }
  }
};

export const placeholderInMapping: Rule = ({ contract: { command, args } }, report) => {
  const { mappings = {}, defaults } = command?.section ?? {};
  const isDeclared = (name: string): boolean =>
    args.has(name) || BUILT_INS.includes(name) || own(defaults, name) !== undefined;
  for (const [arg, table] of Object.entries(mappings)) {
    for (const [value, line] of Object.entries(table)) {
      const name = placeholderNames(splitPlaceholders(line)).find(isDeclared);
      if (name === undefined) continue;
      report(
        ["command", "mappings", arg, value],
        `'{${name}}' is passed as it is: a mapping fills no placeholder`,
        `use a conditional on '${arg}', or write {{${name}}} for literal braces`,
      );
    }
  }
};
