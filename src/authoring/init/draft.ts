/** Drafts a manifest from a command line with placeholders in it. */
import { isNetworkType } from "../../core/args/types.ts";
import { isEgressProgram, programName } from "../../core/programs.ts";
import { fill, splitPlaceholders } from "../../core/template/placeholders.ts";
import { wordsOf } from "../guess_kind.ts";
import { tomlComment, tomlTable } from "../toml_text.ts";
import { argvOf, asToken } from "./command_line.ts";
import { type Guess, guess, usesNetwork } from "./guess.ts";

function draftArgs(argv: readonly string[]): Map<string, [Guess, note: string]> {
  const args = new Map<string, [Guess, string]>();
  argv.forEach((token, index) => {
    const parts = splitPlaceholders(token);
    parts.forEach((part, position) => {
      if (typeof part === "string" || part.name.startsWith("_") || args.has(part.name)) return;
      const { name } = part;
      const lead = fill(parts.slice(0, position), () => "x");
      // tar takes its first flags without a dash.
      const before = index === 2 && programName(argv[0]!) === "tar"
        ? argv[1]!.replace(/^(?=\w)/, "-")
        : argv[index - 1] ?? "";
      const flag = /^(-[\w-]+)=?$/.exec(lead || before)?.[1] ?? "";
      const [{ description, ...keys }, basis] = guess({ name, lead, flag, argv });
      const label = wordsOf(flag.startsWith("--") && lead ? flag : name).join(" ");
      const note = basis
        ? `The type is a guess, from ${basis}.`
        : 'The type is a guess. If this names a file, use type = "path" and root = "workspace".';
      args.set(name, [{ ...keys, required: true, description: `${description} (${label})` }, note]);
    });
  });
  return args;
}

export function draftManifest(name: string, words: readonly string[]): string {
  const argv = argvOf(words);
  const exec = argv.map(asToken);
  const [program = ""] = exec;
  const args = draftArgs(exec);
  const network = usesNetwork(exec) || [...args.values()].some(([{ type }]) => isNetworkType(type));
  const tables = [
    tomlComment(
      "A draft: the types are guesses. Narrow them, describe the tool and its arguments for a " +
        "model, and raise risk_tier if the command changes anything.",
    ),
    tomlTable(["tool"], {
      name,
      version: "0.1.0",
      binary: programName(program),
      description: `Runs ${argv.join(" ")}`,
      timeout_seconds: 60,
      risk_tier: "low",
      network_egress: network && !isEgressProgram(program) ? true : undefined,
    }),
    ...[...args].map(([arg, [definition, note]]) =>
      `${tomlComment(note)}\n${tomlTable(["args", arg], definition)}`
    ),
    tomlTable(["command"], { cwd: network ? undefined : "workspace", exec }),
    tomlTable(["output"], { format: "text" }),
  ];
  return `${tables.join("\n\n")}\n`;
}
