import { RE2JS } from "re2js";

/** An RE2 pattern. Matching takes linear time, whatever the pattern and the text. */
export interface Pattern {
  readonly source: string;
  /** Whether the whole text matches. */
  matches(text: string): boolean;
  /** Whether any part of the text matches. */
  occursIn(text: string): boolean;
  /** The names of the pattern's groups. */
  readonly groupNames: readonly string[];
  /** What each named group took, if the whole text matches. */
  groups(text: string): Map<string, string> | undefined;
  /** Where each match lies, or its group of this name if there is one. Bytes are read as UTF-8. */
  spans(text: string | Uint8Array, group: string): [start: number, end: number][];
}

/** The tools of a folder often share a pattern, through a custom type or a common author. */
const recent = new Map<string, Pattern>();
const MOST_RECENT = 256;

/** Compiles a pattern, or throws an `Error` that says what is wrong with it. */
export function compilePattern(source: string): Pattern {
  const known = recent.get(source);
  if (known) return known;
  const pattern = compile(source);
  if (recent.size >= MOST_RECENT) recent.clear();
  recent.set(source, pattern);
  return pattern;
}

function compile(source: string): Pattern {
  const compiled = RE2JS.compile(source);
  const groupNames = Object.keys(compiled.namedGroups());
  return {
    source,
    groupNames,
    matches: (text) => compiled.matches(text),
    occursIn: (text) => compiled.matcher(text).find(),
    groups(text) {
      const matcher = compiled.matcher(text);
      if (!matcher.matches()) return undefined;
      const groups = new Map<string, string>();
      for (const name of groupNames) {
        const taken = matcher.group(name);
        if (taken !== null) groups.set(name, taken);
      }
      return groups;
    },
    spans(text, group) {
      const matcher = compiled.matcher(text);
      const which = groupNames.includes(group) ? group : 0;
      const spans: [number, number][] = [];
      while (matcher.find()) spans.push([matcher.start(which), matcher.end(which)]);
      return spans.filter(([start, end]) => start < end);
    },
  };
}
