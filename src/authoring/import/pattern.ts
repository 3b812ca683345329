/** JSON Schema's patterns (ECMAScript, found anywhere) as a manifest's (RE2, the whole value). */
import { LIMITS } from "../../core/limits.ts";
import { compilePattern } from "../../core/pattern.ts";

/** Any character, in a spelling that both dialects read: generated schemas show the pattern. */
export const ANY = "[\\s\\S]";

const ESCAPE = /\\u[\da-f]{4}|\\u\{[\da-f]{1,5}\}|\\[^]/.source;
const TOKENS = new RegExp(`${ESCAPE}|\\[(?:\\\\[^]|[^\\\\\\]])*\\]|[^]`, "gi");
const CLASS_TOKENS = new RegExp(`${ESCAPE}|\\[`, "gi");
// RE2's own \s is ASCII, and its dot stops only at a line feed.
const SPACE = "\\s\\v\\p{Z}\ufeff";
const RESPELLED = new Map([
  [".", "[^\\n\\r\u2028\u2029]"],
  ["\\s", `[${SPACE}]`],
  ["\\S", `[^${SPACE}]`],
  ["[^]", ANY],
  [ANY, ANY],
  ["[\\S\\s]", ANY],
]);

function respellCodePoint(token: string): string {
  if (!/^\\u./.test(token)) return token;
  const point = parseInt(token.replace(/[\\u{}]/g, ""), 16);
  if (point >= 0xd800 && point <= 0xdfff) throw new SyntaxError("RE2 has no surrogates");
  return point > 0xff ? String.fromCodePoint(point) : `\\x${point.toString(16).padStart(2, "0")}`;
}

function respell(token: string): string {
  const known = RESPELLED.get(token);
  if (known !== undefined) return known;
  if (!token.startsWith("[")) return respellCodePoint(token);
  if (token === "[]") throw new SyntaxError("RE2 has no empty class");
  return "[" + token.slice(1).replace(CLASS_TOKENS, (inner) => {
    if (inner === "\\S") throw new SyntaxError("RE2 cannot negate inside a class");
    return inner === "[" ? "\\[" : inner === "\\s" ? SPACE : respellCodePoint(inner);
  });
}

/** The tokens of each alternative that is outside all groups. */
function branchesOf(source: string): string[][] {
  const branches: string[][] = [[]];
  let depth = 0;
  for (const token of source.match(TOKENS) ?? []) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (token === "|" && depth === 0) branches.push([]);
    else branches.at(-1)!.push(respell(token));
  }
  return branches;
}

function wholeBranch(tokens: readonly string[]): string {
  const [starts, ends] = [tokens[0] === "^", tokens.at(-1) === "$"];
  const middle = tokens.slice(starts ? 1 : 0, ends ? -1 : undefined).join("");
  return `${starts ? "" : `${ANY}*`}${middle}${ends ? "" : `${ANY}*`}`;
}

/** The pattern that accepts the same values, unless RE2 has none. */
export function wholeValuePattern(source: string): string | undefined {
  if (source.length > LIMITS.patternLength) return undefined;
  try {
    const whole = branchesOf(source).map(wholeBranch).join("|");
    compilePattern(whole);
    return whole.length <= LIMITS.patternLength ? whole : undefined;
  } catch {
    return undefined;
  }
}
