/** What a value is likely to be, judging by the name of its argument or flag. */

export type ValueKind =
  | "url"
  | "host"
  /** A host only if the program uses the network. */
  | "target"
  | "ip"
  | "cidr"
  | "port"
  | "file"
  | "dir"
  | "path"
  | "secret"
  | "count"
  | "text";

/** The lower-case words of `maxCount`, `max_count` or `--max-count`. */
export function wordsOf(name: string): string[] {
  return name.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase().match(/[a-z\d]+/g) ?? [];
}

const ending = (words: string): RegExp => new RegExp(`(?:^| )(?:${words})$`);

// The last word decides: a password_file is a file, and a file_type is neither. First match wins.
const KINDS: readonly (readonly [ValueKind | undefined, RegExp])[] = [
  ["count", /^(?:max|min|num) (?!date|time|version)/],
  [undefined, ending("(?:json|url|uri|api|key|query|x|import|module|object) path")],
  [undefined, ending("(?:e?mail|mac|street|memory) address")],
  ["secret", ending("password|passwd|passphrase|secret|apikey|(?:api|secret|private|access) key")],
  ["secret", /^(?:pass|token)$|(?:api|access|auth|bearer|refresh|session|github) token$/],
  ["url", ending("urls?|uri")],
  ["ip", ending("ips?|ip addr(?:ess)?")],
  ["cidr", ending("cidr|subnet")],
  ["host", ending("[rl]?hosts?|hostname|host name|fqdn|nameserver")],
  ["target", ending("targets?|domain|domain name|server|address|endpoint|resolver")],
  ["port", ending("[rl]?port")],
  ["file", ending("files?|infile|outfile|filename|file name|filepath|file path|wordlist")],
  ["dir", ending("dir|directory|folder")],
  ["path", ending("paths?|src|dest|dst")],
  ["count", ending("n|num|number|count|limit|lines|depth|size|retries|seconds|timeout|max|top")],
  ["text", ending("pattern|regexp?|query|search|text|message|title|expression|filter|author")],
];

export function guessKind(name: string): ValueKind | undefined {
  const phrase = wordsOf(name).join(" ");
  return KINDS.find(([, sign]) => sign.test(phrase))?.[0];
}

/** Whether text ends where the host of a URL begins. */
export function endsBeforeHost(text: string): boolean {
  return /:\/\/(?:[^/]*@)?$/.test(text);
}
