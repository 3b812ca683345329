/** An argv that remembers which of its text came from the caller. */
import type { DeclaredArg } from "../args/spec.ts";
import type { ToolCladError } from "../errors.ts";
import { refusal } from "../problems.ts";
import { isInterpreter } from "../programs.ts";

/** Where one argument's value lies in an argv entry. */
export interface Span {
  readonly arg: DeclaredArg;
  readonly start: number;
  readonly end: number;
}

export interface Word {
  readonly text: string;
  /** Only for values that the caller chose freely: not for members of `allowed`. */
  readonly spans: readonly Span[];
}

/** The words from a program of this kind on, be it the first or one that `timeout` launches. */
export function wordsOfProgram(
  words: readonly Word[],
  isKind: (program: string) => boolean,
): readonly Word[] {
  if (isKind(words[0]!.text)) return words;
  if (!isInterpreter(words[0]!.text)) return [];
  const start = words.findIndex(({ text, spans }) => spans.length === 0 && isKind(text));
  return start < 0 ? [] : words.slice(start);
}

/** What is left of a word after its first `length` characters. */
export function restOf({ text, spans }: Word, length: number): Word {
  const moved = spans.map(({ arg, start, end }) => ({
    arg,
    start: Math.max(start - length, 0),
    end: end - length,
  }));
  return { text: text.slice(length), spans: moved.filter(({ end }) => end > 0) };
}

export function misread({ arg }: Span, rule: string, help: string): ToolCladError {
  const message = `argument '${arg.name}' ${rule}`;
  return refusal("invalid_arguments", [{ key: arg.name, message, help }]);
}
