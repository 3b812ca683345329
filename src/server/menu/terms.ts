/** Text as the terms that tools are found by. */
import { stemmer } from "stemmer";

const STOP_WORDS = new Set(
  ("a about an and any are as at be been by can did do does for from has have how i in into is it " +
    "its many much of on one or our please some that the their there this to us was we were " +
    "what which who will with you your").split(" "),
);

/** Short forms that mean the same in any tool, each after the word that it stands for. */
const SHORT_FORMS = "repository repo repos, organization org orgs organisation, directory dir " +
  "folder folders, database db, configuration config, environment env, information info, " +
  "reference ref refs, application app apps";

/** The verbs of APIs and command lines, each with what people say in its place. */
const EVERYDAY_WORDS: Readonly<Record<string, string>> = {
  create: "make new open add start publish post write set give leave send",
  list: "show what which who all see display",
  get: "show read look see fetch view what how display detail",
  update: "edit change modify set rename close",
  delete: "remove erase drop clear destroy rid",
  remove: "delete kick take",
  search: "find grep",
  stop: "kill cancel",
  user: "someone somebody person people",
  authenticated: "i me my myself",
  pull: "pr prs",
};

const FULL_FORMS = new Map(
  SHORT_FORMS.split(", ").map((group) => group.split(" "))
    .flatMap(([full, ...short]) => short.map((word) => [word, full!] as const)),
);

function wordsOf(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().split(/[^\p{L}\p{N}]+/u);
}

export function termsOf(text: string): string[] {
  return wordsOf(text).filter((word) => word !== "" && !STOP_WORDS.has(word))
    .map((word) => stemmer(FULL_FORMS.get(word) ?? word));
}

/** The terms that a request does not use, but that a tool may use for what it says. */
export function impliedTerms(request: string): string[] {
  const words = wordsOf(request);
  return Object.entries(EVERYDAY_WORDS)
    .filter(([, everyday]) => everyday.split(" ").some((word) => words.includes(word)))
    .map(([word]) => stemmer(word));
}
