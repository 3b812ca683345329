/** `when`: comparisons joined by `and`, which binds more tightly than `or`. */
import { compilePattern, type Pattern } from "../pattern.ts";

export interface Comparison {
  readonly name: string;
  readonly equal: boolean;
  readonly literal: string;
  /** For `=~` and `!~`: the literal as a pattern, which the whole value must match. */
  readonly pattern?: Pattern;
}

/** True if all the comparisons of any one alternative hold. */
export type Condition = readonly (readonly Comparison[])[];

const COMPARISON =
  /\s*([\w.-]+)\s*([=!][=~])\s*(?:'([^']*)'|"([^"]*)"|([^\s'"=!&|()<>]+))(?:\s+(and|or)\s|\s*$)/y;

function comparison(name: string, operator: string, literal: string): Comparison | undefined {
  const plain = { name, equal: operator.startsWith("="), literal };
  try {
    return operator.endsWith("~") ? { ...plain, pattern: compilePattern(literal) } : plain;
  } catch {
    return undefined;
  }
}

/** `undefined` if the text is not a condition. */
export function parseCondition(text: string): Condition | undefined {
  const alternatives: Comparison[][] = [[]];
  COMPARISON.lastIndex = 0;
  for (;;) {
    const match = COMPARISON.exec(text);
    if (!match) return undefined;
    const [, name, operator, single, double, bare, joiner] = match;
    const next = comparison(name!, operator!, single ?? double ?? bare!);
    if (!next) return undefined;
    alternatives.at(-1)!.push(next);
    if (joiner === undefined) return alternatives;
    if (joiner === "or") alternatives.push([]);
  }
}

/** Compares as text. `textOf` gives `""` for an absent value. */
export function holds(condition: Condition, textOf: (name: string) => string): boolean {
  return condition.some((all) =>
    all.every(({ name, equal, literal, pattern }) =>
      (pattern?.matches(textOf(name)) ?? textOf(name) === literal) === equal
    )
  );
}
