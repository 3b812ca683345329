import { type ErrorCode, messageOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { refusal } from "../problems.ts";
import { parse, TomlError } from "./library.ts";
import type { Source } from "./source.ts";

/** Causes that the parser's own message does not name. */
const LIKELY_CAUSES: readonly (readonly [RegExp, string])[] = [
  [/[\u2018\u2019\u201c-\u201e]/, "this line has smart quotes; TOML needs straight ones: \" or '"],
  [/[\u00a0\u2007\u200b\u202f]/, "this line has a no-break or zero-width space; use plain spaces"],
  [/=\s*(True|False|TRUE|FALSE|yes|no)\s*$/, "a boolean is written true or false"],
  [
    /^[^']*"[^"]*\\[^"\\btnfru]/,
    "in \"...\" a backslash is doubled; in '...' it stands for itself",
  ],
  [/^\s*[\w-]+\s*:/, "a key is followed by '=', not ':'"],
  [/=\s*[A-Za-z/][^"']*$/, "text goes in quotes"],
];

/** Parses TOML, or refuses with the line. With `secret`, the line's text is never shown. */
export function parseToml(
  { text, file }: Source,
  code: ErrorCode,
  { secret = false } = {},
): Record<string, unknown> {
  if (text.length > LIMITS.fileBytes) {
    throw refusal(code, [{
      message: `the file is over the limit of ${LIMITS.fileBytes} bytes`,
      file,
    }]);
  }
  // A multi-line string would otherwise keep the line ends of the editor that saved it.
  const clean = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  try {
    return parse(clean, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.nesting });
  } catch (thrown) {
    const line = thrown instanceof TomlError ? thrown.line : undefined;
    const excerpt = line === undefined ? "" : clean.split("\n")[line - 1]?.slice(0, 400) ?? "";
    const cause = messageOf(thrown).split("\n")[0]!.replace("Invalid TOML document: ", "");
    throw refusal(code, [{
      message: /nested/.test(cause)
        ? `values are nested deeper than the limit of ${LIMITS.nesting}`
        : `invalid TOML: ${cause}`,
      help: LIKELY_CAUSES.find(([sign]) => sign.test(excerpt))?.[1],
      file,
      line,
      excerpt: secret ? undefined : excerpt,
    }]);
  }
}
