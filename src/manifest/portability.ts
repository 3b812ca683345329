/** What upstream's runtimes would refuse in a manifest that loads here. */
import type { ArgDefinition } from "../core/args/keys.ts";
import type { Table } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import { stagesOf } from "../core/template/command.ts";
import { quoted } from "../core/text.ts";
import { problemMaker } from "../core/toml/findings.ts";
import type { KeyPath } from "../core/toml/source.ts";
import type { Contract } from "./contract.ts";

type Finding = readonly [at: KeyPath, what: string];

const UPSTREAM_FORMATS: readonly string[] = ["text", "json", "jsonl", "csv", "xml"];

function inArgs(
  args: Table<ArgDefinition> = {},
  at: KeyPath,
  { customTypes }: Contract,
): Finding[] {
  return Object.entries(args).flatMap(([name, { type, allowed = [] }]): Finding[] => [
    ...["literal_text", "json"].filter((own) => own === (customTypes[type]?.base ?? type))
      .map((own) => [[...at, name, "type"], `the type ${own}`] as const),
    ...allowed.some((value) => typeof value !== "string")
      ? [[[...at, name, "allowed"], "an allowed value that is not a string"] as const]
      : [],
  ]);
}

function inCommand({ command }: Contract): Finding[] {
  const placeholders = [...command?.slots ?? []]
    .filter(([, { kind }]) => kind === "address" || kind === "root" || kind === "relative")
    .map(([name]): Finding => [command!.at, `the placeholder '{${name}}'`]);
  const matches = stagesOf(command).flatMap(({ tokens }) => tokens).flatMap((token): Finding[] =>
    token.kind === "conditional" && token.when.flat().some(({ pattern }) => pattern)
      ? [[["command", "conditionals", token.name, "when"], "a pattern in a condition"]]
      : []
  );
  return [...placeholders, ...matches];
}

export function portabilityProblems(contract: Contract): Problem[] {
  const { manifest, operations, commands } = contract;
  // `[commands]` is refused as a whole, so what it holds is not listed.
  const extensions = contract.extensions.filter((at) => at[0] !== "commands" || at.length === 1);
  const subCommands = operations.filter(({ subCommand }) => !commands && subCommand !== undefined)
    .flatMap(({ written }) => inArgs(written.args, written.at, contract));
  const format = manifest.output?.format ?? "text";
  const findings: Finding[] = [
    ...extensions.map((at): Finding => [at, `the key ${quoted(at.join("."))}`]),
    ...UPSTREAM_FORMATS.includes(format)
      ? []
      : [[["output", "format"], `the format ${format}`] as const],
    ...inArgs(manifest.args, ["args"], contract),
    ...subCommands,
    ...inCommand(contract),
  ];
  const problem = problemMaker(contract.source);
  return findings
    .map(([at, what]) =>
      problem(at, `not portable: ${what} is toolclad's own, and upstream refuses it`)
    )
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
