/** What upstream's runtimes would refuse in a manifest that loads here. */
import type { ArgDefinition } from "../core/args/keys.ts";
import type { Table } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { problemMaker } from "../core/toml/findings.ts";
import type { KeyPath } from "../core/toml/source.ts";
import type { Contract } from "./contract.ts";

type Finding = readonly [at: KeyPath, what: string];

function inArgs(
  args: Table<ArgDefinition> = {},
  at: KeyPath,
  { customTypes }: Contract,
): Finding[] {
  return Object.entries(args).flatMap(([name, { type, allowed = [] }]): Finding[] => [
    ...(customTypes[type]?.base ?? type) === "literal_text"
      ? [[[...at, name, "type"], "the type literal_text"] as const]
      : [],
    ...allowed.some((value) => typeof value !== "string")
      ? [[[...at, name, "allowed"], "an allowed value that is not a string"] as const]
      : [],
  ]);
}

function inCommand({ command }: Contract): Finding[] {
  return [...command?.slots ?? []]
    .filter(([, { kind }]) => kind === "address" || kind === "root" || kind === "relative")
    .map(([name]) => [command!.at, `the placeholder '{${name}}'`]);
}

export function portabilityProblems(contract: Contract): Problem[] {
  const { manifest, extensions, operations } = contract;
  const subCommands = operations.filter(({ subCommand }) => subCommand !== undefined)
    .flatMap(({ written }) => inArgs(written.args, written.at, contract));
  const findings: Finding[] = [
    ...extensions.map((at): Finding => [at, `the key ${quoted(at.join("."))}`]),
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
