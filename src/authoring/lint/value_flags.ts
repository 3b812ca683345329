/** Guesses whether a flag takes the next token as its value. In doubt it does not. */
import type { DeclaredArg } from "../../core/args/spec.ts";
import { ARG_TYPES } from "../../core/args/types.ts";
import { own } from "../../core/data.ts";
import { programName } from "../../core/programs.ts";
import { wordsOf } from "../guess_kind.ts";

/** For programs that are often wrapped, all the one-letter flags that take a value. */
const VALUE_LETTERS: Readonly<Record<string, string>> = {
  curl: "AbcCdDeEFHKmoPQrtTuUwxXyYz",
  cut: "bcdf",
  df: "Btx",
  dig: "bcfkpqtxy",
  du: "BdtX",
  grep: "ABCdDefm",
  head: "cn",
  jq: "fL",
  ls: "ITw",
  nmap: "bDegpS",
  ping: "cFiIlmMpQsStTwW",
  rg: "ABCdeEfgjmMrtT",
  sort: "koStT",
  ssh: "bBcDeEFiIJlLmoOpQRSwW",
  tail: "cns",
  tar: "bCfFgHIKLNTVX",
  wc: "",
  whois: "ghipqstTv",
};
const SWITCH =
  /^-[vq]+$|^--(?:no-.*|.*-only|verbose|quiet|silent|all|force|recursive|json|dry-run|end-of-options)$/;
const VALUE_WORD =
  /^(?:max|min)-|(?:^|-)(?:output|format|file|dir|user|host|port|url|timeout|count|limit|depth|since|until|author|config|header|data|type|name|key|message|filter|include|exclude|namespace|script)$/;

export function isFlag(text: string): boolean {
  return /^--?[A-Za-z]/.test(text);
}

/** `flagFollows`: another flag comes after the value, which is seldom so for an operand. */
export function takesValue(
  program: string,
  flag: string,
  arg: DeclaredArg,
  flagFollows: boolean,
): boolean {
  if (!/^--?[A-Za-z][\w-]*$/.test(flag) || SWITCH.test(flag)) return false;
  const name = flag.replace(/^-+/, "");
  const argWords = wordsOf(arg.name);
  const letters = own(VALUE_LETTERS, programName(program));
  if (name.length === 1 && letters !== undefined) return letters.includes(name);
  if (flagFollows || ARG_TYPES[arg.type].bare) return true;
  if (name.length === 1) return argWords.some((word) => word[0] === name.toLowerCase());
  return VALUE_WORD.test(name) || wordsOf(name).some((word) => argWords.includes(word));
}
