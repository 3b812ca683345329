import type { ArgSpec, Signature } from "../../core/args/spec.ts";
import { isInterpreter, programName } from "../../core/programs.ts";
import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { findExampleLine, type Machine } from "./example_line.ts";
import type { Rule } from "./subject.ts";

const [START, PLAIN, IN_SINGLE, IN_DOUBLE, ENDED, SECOND] = [0, 1, 2, 3, 4, 5];

/** The characters after which a program starts on something new. */
function separatorsOf(program: string): string[] {
  const name = programName(program);
  if (name === "redis-cli") return [];
  if (name === "psql") return [";", "\\"];
  return isInterpreter(name) && name.endsWith("sh") ? [";", "|", "&"] : [";"];
}

/** Looks for a word after a separator that is outside quotes, and not at the start of the line. */
function machineFor(separator: string, args: ReadonlyMap<string, ArgSpec>): Machine {
  const hygienic = (group: string): boolean =>
    (args.get(group)?.type ?? "literal_text") !== "literal_text";
  const next = (state: number, character: string): number => {
    if (state === SECOND) return SECOND;
    if (state === ENDED) return /[\w!]/.test(character) ? SECOND : ENDED;
    if (state === IN_SINGLE) return character === "'" ? PLAIN : state;
    if (state === IN_DOUBLE) return character === '"' ? PLAIN : state;
    if (character === separator && state !== START) return ENDED;
    return character === "'" ? IN_SINGLE : character === '"' ? IN_DOUBLE : PLAIN;
  };
  return {
    states: 6,
    goal: SECOND,
    step: (state, character, groups) =>
      character === separator && groups.some(hygienic) ? undefined : next(state, character),
  };
}

function passesSanitizers(text: string, line: NonNullable<Signature["line"]>): boolean {
  try {
    line.check(text);
    return true;
  } catch (thrown) {
    if (thrown instanceof Rejection) return false;
    throw thrown;
  }
}

export const secondStatement: Rule = ({ contract: { operations, command } }, report) => {
  for (const { subCommand, line } of operations) {
    if (!line) continue;
    for (const separator of separatorsOf(command!.program)) {
      const example = findExampleLine(line.pattern.source, machineFor(separator, line.groups));
      if (example === undefined || !line.pattern.matches(example)) continue;
      if (!passesSanitizers(example, line)) continue;
      report(
        ["session", "commands", subCommand!, "pattern"],
        `the pattern of '${subCommand}' admits a second statement, as in ${quoted(example)}`,
        `keep ${separator} out of what it repeats: [^${separator.replace("\\", "\\\\")}]+, not .+`,
      );
      break;
    }
  }
};
