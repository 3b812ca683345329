/** Searches an RE2 pattern for a line that drives a small state machine to a given state. */
import { compilePattern } from "../../core/pattern.ts";

export interface Machine {
  /** The states are numbered from 0, which is the start. */
  readonly states: number;
  readonly goal: number;
  /** The next state, or `undefined` if the character may not stand in these named groups. */
  step(state: number, character: string, groups: readonly string[]): number | undefined;
}

/** For each state, the states that a part of the pattern leads to, with a shortest text. */
type Moves = Map<number, string>[];

const TOKEN = new RegExp(
  [
    /\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]/,
    /\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]/,
    /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\./,
    /(?:[*+?]|\{\d+(?:,\d*)?\})\??|./,
  ].map(({ source }) => source).join("|"),
  "gsu",
);
const EMPTY = /^(?:[$^]|\\[AbBz]|\(\?[a-zA-Z-]*\))$/;
const REPEAT = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})\??$/;
// The x comes first so that it is what an example shows.
const CHARACTERS = ["x", ...Array.from({ length: 95 }, (_, at) => String.fromCharCode(126 - at))];

function offer(to: Map<number, string>, state: number, text: string): void {
  if (text.length < (to.get(state)?.length ?? Infinity)) to.set(state, text);
}

function either(first: Moves, second: Moves): Moves {
  return first.map((moves, from) => {
    const to = new Map(moves);
    second[from]!.forEach((text, state) => offer(to, state, text));
    return to;
  });
}

function then(first: Moves, second: Moves): Moves {
  return first.map((moves) => {
    const to = new Map<number, string>();
    moves.forEach((start, via) => second[via]!.forEach((end, s) => offer(to, s, start + end)));
    return to;
  });
}

function boundsOf([, sign, least, comma, most]: RegExpExecArray): [number, number] {
  if (sign) return [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
  return [Number(least), comma ? Number(most || Infinity) : Number(least)];
}

/** `source` must be a valid pattern. Anchors are ignored, so check the line against it. */
export function findExampleLine(source: string, machine: Machine): string | undefined {
  const tokens = (source.match(TOKEN) ?? []).flatMap((token) =>
    token.startsWith("\\Q")
      ? [...token.slice(2).replace(/\\E$/, "")].map((c) => `\\x{${c.codePointAt(0)!.toString(16)}}`)
      : [token]
  );
  const stay: Moves = Array.from({ length: machine.states }, (_, state) => new Map([[state, ""]]));
  const classes = new Map<string, string[]>();
  let at = 0;

  function atom(token: string, groups: readonly string[]): Moves {
    if (EMPTY.test(token)) return stay;
    if (token[0] === "(") {
      const name = /<(\w+)>/.exec(token)?.[1];
      const inner = alternatives(name ? [...groups, name] : groups);
      at++;
      return inner;
    }
    if (!classes.has(token)) classes.set(token, CHARACTERS.filter(compilePattern(token).matches));
    return stay.map((_, from) => {
      const to = new Map<number, string>();
      for (const character of classes.get(token)!) {
        const state = machine.step(from, character, groups);
        if (state !== undefined) offer(to, state, character);
      }
      return to;
    });
  }

  function repeated(once: Moves): Moves {
    const repeat = REPEAT.exec(tokens[at] ?? "");
    if (!repeat) return once;
    at++;
    const [least, most] = boundsOf(repeat);
    let moves = stay;
    // A shortest text visits no state twice, so further rounds add nothing.
    for (let round = 0; round < Math.min(most, least + machine.states); round++) {
      moves = then(moves, round < least ? once : either(stay, once));
    }
    return moves;
  }

  function alternatives(groups: readonly string[]): Moves {
    let moves = stay;
    while (at < tokens.length && tokens[at] !== ")") {
      const token = tokens[at++]!;
      if (token === "|") return either(moves, alternatives(groups));
      if (!REPEAT.test(token)) moves = then(moves, repeated(atom(token, groups)));
    }
    return moves;
  }

  return alternatives([])[0]!.get(machine.goal);
}
