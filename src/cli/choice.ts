import { quoted } from "../core/text.ts";
import { type Input, usageError } from "./command.ts";

/** The value of a flag that takes one of a few words. */
export function choice<Word extends string>(
  input: Input,
  flag: string,
  words: readonly Word[],
): Word | undefined {
  const given = input.text(flag);
  if (given === undefined || words.includes(given as Word)) return given as Word | undefined;
  throw usageError(`--${flag} takes one of ${words.join(", ")}, not ${quoted(given)}`);
}
