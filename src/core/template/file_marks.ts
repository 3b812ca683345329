/** curl and its kind read a local file for a mark inside a word. No caller may supply that mark. */
import { isPathType } from "../args/types.ts";
import { programName, readsAtFiles } from "../programs.ts";
import { misread, restOf, type Word, wordsOfProgram } from "./filled.ts";

interface Syntax {
  readonly programs: RegExp;
  /** The option, up to where a value in the same word begins. Without one, any operand. */
  readonly option?: RegExp;
  /** The group of each match is a mark. */
  readonly marks: RegExp;
  /** The whole value is taken for a file's name, which is what a path is meant to be. */
  readonly namesFile?: true;
}

const CURL = /^curl/;
/** The start of a cluster of curl's short options: those that take no value. */
const SWITCHES = "-[^-AbcCdDeEFHKmoPQrtTuUwxXyYz]*";
const curlOption = (long: string, letter?: string): RegExp =>
  new RegExp(`^(?:--(?:expand-)?(?:${long})(?:=|$)${letter ? `|${SWITCHES}${letter}` : ""})`);
const FORM = curlOption("form", "F");

const SYNTAXES: readonly Syntax[] = [
  // Each argument has this rule too, but not where the program is launched by another.
  { programs: /^/, marks: /^(?:-\w|--[\w-]+=)?(@)/g },
  { programs: CURL, option: FORM, marks: /^[^=]*(=\s*[@<])/g },
  { programs: CURL, option: FORM, marks: /(;(?:\s*headers=\s*[@<])?)/gi },
  // After name=@, a comma starts another file's name.
  { programs: CURL, option: FORM, marks: /(?<=^[^=]*=@.*)([,"])/gs },
  // curl also takes any start of an option's name that fits no other.
  { programs: CURL, option: curlOption("data-u\\w*|url-q?\\w*|va\\w*"), marks: /^[^=@]*(@)/g },
  { programs: CURL, option: curlOption("va\\w*"), marks: /^(%)/g },
  { programs: CURL, option: curlOption("cookie", "b"), marks: /^([^=]+)$/g, namesFile: true },
  {
    programs: /^(?:http|xh|curlie)/,
    marks: /^(?:\\.|[^=:@;\\])*((?:==|:=|=|:)?@)/gs,
  },
  { programs: /^gh/, option: /^(?:--field(?:=|$)|-[a-z]*F)/, marks: /^[^=]*(=@)/g },
  { programs: /^az/, marks: /^(?:--[\w-]+=)?[^=]*(=@)/g },
];

function valuesFor({ option }: Syntax, words: readonly Word[]): Word[] {
  if (!option) return words.filter((_, i) => !/^(?:-a|--auth)$/.test(words[i - 1]?.text ?? ""));
  return words.flatMap((word, index) => {
    const length = option.exec(word.text)?.[0].length;
    if (length === undefined) return [];
    return length < word.text.length ? restOf(word, length) : words[index + 1] ?? [];
  });
}

export function refuseFileMarks(argv: readonly Word[]): void {
  const [program, ...words] = wordsOfProgram(argv, readsAtFiles);
  if (!program) return;
  const name = programName(program.text).toLowerCase();
  for (const syntax of SYNTAXES.filter(({ programs }) => programs.test(name))) {
    for (const { text, spans } of valuesFor(syntax, words)) {
      const open = spans.filter(({ arg }) =>
        !arg.definition.allow_leading_at && !(syntax.namesFile && isPathType(arg.type))
      );
      for (const match of open.length > 0 ? text.matchAll(syntax.marks) : []) {
        const to = match.index! + match[0].length;
        const span = open.find(({ start, end }) => start < to && end > to - match[1]!.length);
        if (!span) continue;
        const what = syntax.namesFile ? "be without '='" : `hold '${match[1]!.trim()}'`;
        throw misread(
          span,
          `must not ${what} here, which makes ${name} read a local file or setting`,
          "give a plain value; a manifest that means to allow this sets allow_leading_at = true",
        );
      }
    }
  }
}
