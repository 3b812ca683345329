/** ssh joins its words into one line, which a shell on the far side splits and expands again. */
import { isRemoteCopy, isRemoteShell, programName } from "../programs.ts";
import { misread, restOf, type Span, type Word, wordsOfProgram } from "./filled.ts";

/** A cluster of ssh's options whose last takes the next word as its value. */
const TAKES_NEXT = /^-[^BbcDEeFIiJLlmOoPpQRSWw-]*[BbcDEeFIiJLlmOoPpQRSWw]$/;
const COMMAND_OPTION = /^(?:-\w*o)?\s*[a-z]+command[\s=]/i;

const SPECIAL = /[\s\p{Cc}'"\\$`!;|&(){}[\]<>*?]|^[#=]|(?:^|[=:])~/u;
const SPECIAL_IN_QUOTES = /[\p{Cc}'"\\$`!]/u;
const SPECIAL_BUT_SPACE = /[\p{Cc}'"\\$`!;|&(){}[\]<>*?]|^~/u;

/** Those of ssh's words that a shell reads: the command, and options such as ProxyCommand. */
export function shellWords(argv: readonly Word[]): Word[] {
  const words = wordsOfProgram(argv, isRemoteShell);
  const options: Word[] = [];
  let hasHost = false;
  let index = 1;
  // Options may stand on both sides of the host.
  for (let ended = false; index < words.length; index++) {
    const word = words[index]!;
    if (!ended && word.text === "--") ended = true;
    else if (!ended && word.text.startsWith("-")) {
      options.push(TAKES_NEXT.test(word.text) ? words[++index] ?? word : word);
    } else if (hasHost) break;
    else hasHost = true;
  }
  return [...options.filter(({ text }) => COMMAND_OPTION.test(text)), ...words.slice(index)];
}

/** Whether the manifest put quotes around the value, with no other word inside them. */
function isQuoted(text: string, { start, end }: Span): boolean {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const quote = /(['"])[^'"\s]*$/.exec(before)?.[1];
  return quote !== undefined && before.split(quote).length % 2 === 0 &&
    /^[^'"\s]*(['"])/.exec(after)?.[1] === quote;
}

function check({ text, spans }: Word, specialFor: (span: Span) => RegExp): void {
  for (const span of spans) {
    const found = specialFor(span).exec(text.slice(span.start, span.end))?.[0].at(-1);
    if (found === undefined) continue;
    throw misread(
      span,
      `holds ${JSON.stringify(found)}, which a shell on the far side would split or expand`,
      "give a value without it; a tool that runs through [hosts] can take any value",
    );
  }
}

export function refuseFarExpansion(argv: readonly Word[]): void {
  for (const word of shellWords(argv)) {
    check(word, (span) => isQuoted(word.text, span) ? SPECIAL_IN_QUOTES : SPECIAL);
  }
  const [program, ...words] = wordsOfProgram(argv, isRemoteCopy);
  // With this option rsync keeps a name whole, though it still expands wildcards.
  const keepsSpaces = program && programName(program.text) === "rsync" &&
    words.some(({ text }) => /^(?:-[a-zA-Z]*s[a-zA-Z]*|--(?:protect|secluded)-args)$/.test(text));
  for (const word of words) {
    const host = /^[^-/][^/]*?:(?!:|\/\/)/.exec(word.text)?.[0];
    if (host) check(restOf(word, host.length), () => keepsSpaces ? SPECIAL_BUT_SPACE : SPECIAL);
  }
}
