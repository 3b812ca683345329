/** `when`: comparisons joined by `and`, which binds more tightly than `or`. */

export interface Comparison {
  readonly name: string;
  readonly equal: boolean;
  readonly literal: string;
}

/** True if all the comparisons of any one alternative hold. */
export type Condition = readonly (readonly Comparison[])[];

const COMPARISON =
  /\s*([\w.-]+)\s*(==|!=)\s*(?:'([^']*)'|"([^"]*)"|([^\s'"=!&|()<>]+))(?:\s+(and|or)\s|\s*$)/y;

/** `undefined` if the text is not a condition. */
export function parseCondition(text: string): Condition | undefined {
  const alternatives: Comparison[][] = [[]];
  COMPARISON.lastIndex = 0;
  for (;;) {
    const match = COMPARISON.exec(text);
    if (!match) return undefined;
    const [, name, operator, single, double, bare, joiner] = match;
    alternatives.at(-1)!.push({
      name: name!,
      equal: operator === "==",
      literal: single ?? double ?? bare!,
    });
    if (joiner === undefined) return alternatives;
    if (joiner === "or") alternatives.push([]);
  }
}

/** Compares as text. `textOf` gives `""` for an absent value. */
export function holds(condition: Condition, textOf: (name: string) => string): boolean {
  return condition.some((all) =>
    all.every(({ name, equal, literal }) => (textOf(name) === literal) === equal)
  );
}
