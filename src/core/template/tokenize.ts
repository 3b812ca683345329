import { ToolCladError } from "../errors.ts";

function malformed(rule: string, help: string): ToolCladError {
  return new ToolCladError("invalid_manifest", rule, [{ message: rule, help }]);
}

/**
 * Splits a command line into `exec` tokens. Whitespace separates, quotes group, and a backslash
 * escapes the next character except between single quotes. Nothing is expanded.
 *
 * ```ts
 * tokenizeTemplate("grep -e 'two words' {file}"); // ["grep", "-e", "two words", "{file}"]
 * ```
 */
export function tokenizeTemplate(text: string): string[] {
  const tokens: string[] = [];
  let token: string | undefined;
  let quote: string | undefined;
  const add = (piece: string): void => void (token = (token ?? "") + piece);
  for (let at = 0; at < text.length; at++) {
    const character = text[at]!;
    if (character === "\\" && quote !== "'") {
      const escaped = text[++at];
      if (escaped === undefined) throw malformed("trailing backslash", "remove it, or double it");
      add(escaped === "{" || escaped === "}" ? escaped + escaped : escaped);
    } else if (quote === undefined ? character === '"' || character === "'" : character === quote) {
      quote = quote === undefined ? character : undefined;
      add("");
    } else if (quote !== undefined && character === "{") {
      if (text[++at] !== "{") {
        const help =
          "remove the quotes, since a value is never split; write {{ for a literal brace";
        throw malformed("placeholder inside quotes", help);
      }
      add("{{");
    } else if (quote !== undefined || !/\s/.test(character)) {
      add(character);
    } else if (token !== undefined) {
      tokens.push(token);
      token = undefined;
    }
  }
  if (quote !== undefined) throw malformed("unbalanced quote", `close the ${quote}`);
  return token === undefined ? tokens : [...tokens, token];
}

/** The spans of a command line that an escape or quotes protect. */
export const ESCAPED_OR_QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
