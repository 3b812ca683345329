/** Guesses an argument's type from its name and its place in a command line. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import type { TypeName } from "../../core/args/spec.ts";
import { own, type Table } from "../../core/data.ts";
import { isEgressProgram, isRemoteShell, programName } from "../../core/programs.ts";
import { endsBeforeHost, guessKind, type ValueKind } from "../guess_kind.ts";
import { takesValue } from "../lint/value_flags.ts";
import { dialsOut } from "../network_programs.ts";

export type Guess = ArgDefinition & { readonly type: TypeName };

export interface Place {
  readonly name: string;
  /** What stands before the placeholder in its token. */
  readonly lead: string;
  /** The flag that it follows, or nothing. */
  readonly flag: string;
  readonly argv: readonly string[];
}

const TARGET = { scope_check: true, block_internal: true };
const PATH = { type: "path", root: "workspace", allow_whitespace: true } as const;
const HOST = {
  type: "scope_target",
  ...TARGET,
  description: "A host name or an IP address",
} as const;

const GUESSES: Readonly<Record<ValueKind, Guess>> = {
  url: { type: "url", ...TARGET, description: "An http or https URL" },
  host: HOST,
  target: HOST,
  ip: { type: "ip_address", ...TARGET, description: "An IP address" },
  cidr: { type: "cidr", ...TARGET, description: "A range of addresses in CIDR notation" },
  port: { type: "port", description: "A port number" },
  file: { ...PATH, description: "A file, relative to the workspace" },
  dir: { ...PATH, description: "A folder, relative to the workspace" },
  path: { ...PATH, description: "A path, relative to the workspace" },
  secret: { type: "string", sensitive: true, description: "A secret" },
  count: { type: "integer", min: 0, max: 10_000, description: "A whole number" },
  text: { type: "literal_text", max_length: 1000, description: "Text on one line" },
};
const WORD: Guess = { type: "string", description: "One word" };
const URL_PATH: Guess = { type: "string", description: "A part of the URL" };
const FILE_NAME: Guess = { ...WORD, pattern: "\\w[\\w.-]*", description: "A file's name" };

/** A letter means nothing by itself: -n is a count to head, and a namespace to kubectl. */
const LETTERS: Table<Table<ValueKind | "word">> = {
  curl: { o: "file", T: "file", K: "file", m: "count" },
  docker: { n: "count" },
  git: { n: "count", C: "dir" },
  grep: { f: "file", m: "count", A: "count", B: "count", C: "count", e: "text" },
  head: { n: "count", c: "count" },
  helm: { n: "word", f: "file" },
  journalctl: { n: "count", D: "dir" },
  jq: { f: "file" },
  kubectl: { n: "word", f: "file" },
  make: { f: "file", C: "dir", j: "count" },
  rg: { f: "file", m: "count", A: "count", B: "count", C: "count", e: "text" },
  sort: { o: "file" },
  tail: { n: "count", c: "count" },
  tar: { f: "file", C: "dir", T: "file", X: "file" },
  unzip: { d: "dir" },
};
const ONLY_FILES =
  /^(?:[zx]?z?cat|head|tail|wc|ls|du|df|stat|file|sort|uniq|cut|diff|cmp|cp|mv|rm|tree|strings|xxd|g(?:un)?zip|xz|zipinfo|(?:md5|sha\d+)sum)$/;
const FILE_WORD = /(?:^|_)(?:archive|tarball|tar|zip|logfile|makefile|csv|pdf)$/i;

export function usesNetwork(argv: readonly string[]): boolean {
  return isEgressProgram(argv[0]!) || dialsOut(argv) || argv.some((word) => word.includes("://"));
}

function kindOf({ name, lead, flag, argv }: Place): [ValueKind | undefined, string] {
  const program = programName(argv[0]!);
  const byLetter = /^-\w/.test(flag) && own(own(LETTERS, program), flag.at(-1)!);
  if (byLetter) return [byLetter === "word" ? undefined : byLetter, `${flag} of ${program}`];
  const byName = guessKind(name) ?? (FILE_WORD.test(name) ? "file" : undefined);
  if (byName) return [byName, "its name"];
  if (flag.startsWith("--") && guessKind(flag)) return [guessKind(flag), `the flag ${flag}`];
  const arg = { name, type: WORD.type, definition: WORD };
  const isOperand = lead === "" && !takesValue(program, flag, arg, false);
  return isOperand && ONLY_FILES.test(program)
    ? ["path", `what ${program} takes`]
    : [undefined, ""];
}

/** The guess, and what it rests on, if anything. */
export function guess(place: Place): [Guess, basis: string] {
  const { lead, argv } = place;
  if (endsBeforeHost(lead)) return [HOST, "its place in the URL"];
  if (/:\/\/[^/]+:$/.test(lead)) return [GUESSES.port, "its place in the URL"];
  const [kind, basis] = kindOf(place);
  const guessed = kind ? GUESSES[kind] : WORD;
  const isPath = guessed.type === "path";
  if (lead.includes("://") && isPath) return [URL_PATH, "its place in the URL"];
  const underFolder = lead.endsWith("/") && !lead.includes("://");
  // A root would make the value absolute, which cannot follow a folder or a REV:.
  if ((underFolder || (lead.endsWith(":") && isPath)) && kind !== "count") {
    return [FILE_NAME, "what stands before it"];
  }
  const isWord = (kind === "target" && !usesNetwork(argv)) ||
    (kind === "text" && isRemoteShell(argv[0]!));
  return isWord ? [WORD, ""] : [guessed, basis];
}
