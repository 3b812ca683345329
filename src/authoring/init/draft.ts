/** Drafts a manifest from a command line with placeholders in it. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import type { TypeName } from "../../core/args/spec.ts";
import { isNetworkType } from "../../core/args/types.ts";
import { ToolCladError } from "../../core/errors.ts";
import { isEgressProgram, isInterpreter, isRemoteShell, programName } from "../../core/programs.ts";
import { fill, splitPlaceholders } from "../../core/template/placeholders.ts";
import { ESCAPED_OR_QUOTED, tokenizeTemplate } from "../../core/template/tokenize.ts";
import { quoted } from "../../core/text.ts";
import { endsBeforeHost, guessKind, type ValueKind, wordsOf } from "../guess_kind.ts";
import { dialsOut } from "../network_programs.ts";
import { tomlComment, tomlTable } from "../toml_text.ts";

type Guess = ArgDefinition & { readonly type: TypeName };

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

/** `lead` is what stands before the placeholder in its token, and `flag` the flag that it follows. */
function guess(name: string, lead: string, flag: string, argv: readonly string[]): Guess {
  if (endsBeforeHost(lead)) return HOST;
  if (/:\/\/[^/]+:$/.test(lead)) return GUESSES.port;
  const underFolder = lead.endsWith("/") && !lead.includes("://");
  const kind = guessKind(name) ?? (/^--|^-n$/.test(flag) ? guessKind(flag) : undefined);
  const guessed = kind && GUESSES[kind];
  if (lead.includes("://") && guessed?.type === "path") return URL_PATH;
  // A root would make the value absolute, which cannot follow a folder or a REV:.
  if (underFolder || (lead.endsWith(":") && guessed?.type === "path")) {
    if (kind !== "count") {
      return { ...WORD, pattern: "\\w[\\w.-]*", description: "A file's name" };
    }
  }
  const runsText = isRemoteShell(argv[0]!);
  if ((kind === "target" && !usesNetwork(argv)) || (kind === "text" && runsText)) return WORD;
  return guessed ?? WORD;
}

function usesNetwork(argv: readonly string[]): boolean {
  return isEgressProgram(argv[0]!) || dialsOut(argv) || argv.some((word) => word.includes("://"));
}

function draftArgs(argv: readonly string[]): Map<string, Guess> {
  const args = new Map<string, Guess>();
  argv.forEach((token, index) => {
    const parts = splitPlaceholders(token);
    parts.forEach((part, position) => {
      if (typeof part === "string" || part.name.startsWith("_") || args.has(part.name)) return;
      const lead = fill(parts.slice(0, position), () => "x");
      const flag = /^(-[\w-]+)=?$/.exec(lead || (argv[index - 1] ?? ""))?.[1] ?? "";
      const { description, ...keys } = guess(part.name, lead, flag, argv);
      const label = wordsOf(flag.startsWith("--") && lead ? flag : part.name).join(" ");
      args.set(part.name, { ...keys, required: true, description: `${description} (${label})` });
    });
  });
  return args;
}

function argvOf(words: readonly string[]): string[] {
  // One word with spaces in it is a whole command line in quotes.
  const line = words.length === 1 && /\s/.test(words[0]!) ? words[0]! : undefined;
  const argv = line === undefined ? words : tokenizeTemplate(line);
  const operator = line === undefined
    ? argv.find((word) => /^(?:\|\|?|&&|\d?>>?(?:&\d)?|<)$/.test(word))
    : /[|;<>]+|&&/.exec(line.replace(ESCAPED_OR_QUOTED, ""))?.[0];
  const refuse = (message: string): never => {
    throw new ToolCladError("usage", message);
  };
  if (operator) refuse(`${quoted(operator)} needs a shell, and a tool runs one program with none`);
  if (/^\w+=/.test(argv[0] ?? "")) {
    refuse(`${quoted(argv[0]!)} needs a shell: leave it out, and set it under [command.env]`);
  }
  if (isInterpreter(argv[0] ?? "")) {
    refuse(
      `${quoted(argv[0]!)} can run any code: name the real program, ` +
        "or write the manifest yourself with allow_interpreter = true",
    );
  }
  // A placeholder cannot hold a hyphen, so {max-count} would be passed as it is.
  const named = argv.map((word) =>
    word.replace(/(?<![%^{])\{[A-Za-z]\w*(?:-\w+)+\}/g, (name) => name.replaceAll("-", "_"))
  );
  // curl's %{http_code} and git's HEAD@{1} and ^{tree} are the programs' own.
  return named.map((word) => word.replace(/(?<=[%^])\{\w+\}|(?<=@)\{\d+\}/g, "{$&}"));
}

export function draftManifest(name: string, words: readonly string[]): string {
  const exec = argvOf(words);
  const [program = ""] = exec;
  const args = draftArgs(exec);
  const network = usesNetwork(exec) || [...args.values()].some(({ type }) => isNetworkType(type));
  const tables = [
    tomlComment(
      "A draft: the types are guesses. Narrow them, describe the tool and its arguments for a " +
        "model, and raise risk_tier if the command changes anything.",
    ),
    tomlTable(["tool"], {
      name,
      version: "0.1.0",
      binary: programName(program),
      description: `Runs ${exec.join(" ")}`,
      timeout_seconds: 60,
      risk_tier: "low",
      network_egress: network && !isEgressProgram(program) ? true : undefined,
    }),
    ...[...args].map(([arg, definition]) => tomlTable(["args", arg], definition)),
    tomlTable(["command"], { cwd: network ? undefined : "workspace", exec }),
    tomlTable(["output"], { format: "text" }),
  ];
  return `${tables.join("\n\n")}\n`;
}
