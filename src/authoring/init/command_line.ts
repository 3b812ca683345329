/** Reads the command line that a draft is made from. */
import { ToolCladError } from "../../core/errors.ts";
import { isInterpreter } from "../../core/programs.ts";
import { splitPlaceholders } from "../../core/template/placeholders.ts";
import { ESCAPED_OR_QUOTED, tokenizeTemplate } from "../../core/template/tokenize.ts";
import { quoted } from "../../core/text.ts";

/**
 * Not the programs' own braces: Go's {{end}}, curl's %{http_code}, git's HEAD@{1} and ^{tree},
 * dpkg's ${Package}, or a pattern's a{3}.
 */
const PLACEHOLDER = /(?<![%^${])\{([A-Za-z_]\w*(?:-\w+)*|_(?:root|secret):[\w.-]+)\}/;

function refuse(message: string): never {
  throw new ToolCladError("usage", message);
}

/** The words of one program, with nothing that would need a shell. */
export function argvOf(words: readonly string[]): readonly string[] {
  // One word with spaces in it is a whole command line in quotes.
  const line = words.length === 1 && /\s/.test(words[0]!) ? words[0]! : undefined;
  const argv = line === undefined ? words : wordsOfLine(line);
  const operator = line === undefined
    ? argv.find((word) => /^(?:\|\|?|&&|\d?>>?(?:&\d)?|<)$/.test(word))
    : /[|;<>]+|&&/.exec(line.replace(ESCAPED_OR_QUOTED, ""))?.[0];
  if (operator) {
    const pipe = operator === "|" ? "; draft the first, and add the rest as [[command.pipe]]" : "";
    refuse(`${quoted(operator)} needs a shell, and a tool runs its programs with none${pipe}`);
  }
  if (/^\w+=/.test(argv[0] ?? "")) {
    refuse(`${quoted(argv[0]!)} needs a shell: leave it out, and set it under [command.env]`);
  }
  if (isInterpreter(argv[0] ?? "")) {
    refuse(
      `${quoted(argv[0]!)} can run any code: name the real program, ` +
        "or write the manifest yourself with allow_interpreter = true",
    );
  }
  return argv;
}

/** A template refuses braces in quotes, but on a command line they are usual. */
function wordsOfLine(line: string): string[] {
  // No word of a command line can hold a NUL.
  const hidden = tokenizeTemplate(line.replaceAll("{", "\0(").replaceAll("}", "\0)"));
  return hidden.map((word) => word.replaceAll("\0(", "{").replaceAll("\0)", "}"));
}

/** A word as `exec` must have it to give the same word again, its placeholders aside. */
export function asToken(word: string): string {
  const pieces = word.split(PLACEHOLDER);
  if (pieces.length === 1 && splitPlaceholders(word)[0] === word) return word;
  return pieces.map((piece, index) => {
    if (index % 2 === 0) return piece.replace(/[{}]/g, "$&$&");
    // An argument's placeholder cannot hold a hyphen.
    return `{${piece.includes(":") ? piece : piece.replaceAll("-", "_")}}`;
  }).join("");
}
