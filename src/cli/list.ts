import { programPath, stagesOf } from "../core/template/command.ts";
import type { Operation } from "../manifest/contract.ts";
import { findProgram } from "../process/program.ts";
import { programPlaces } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import type { Tool } from "../toolbox/types.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { openCliToolbox, OPERATOR_FLAGS, TOOLS_FLAG } from "./operator.ts";
import { errorJson, print, printError, printJson, printTable } from "./print.ts";

interface Row {
  name: string;
  file: string | undefined;
  mode: string;
  backend: string;
  binary: string | null;
  installed: boolean | null;
  risk_tier: string;
  cedar_resource: string | null;
}

function rowOf({ name, riskTier, contract }: Operation, project: Project): Row {
  const { manifest: { tool }, command, backend, source } = contract;
  const binary = command?.program ?? null;
  const place = programPlaces(project);
  return {
    name,
    file: source.file,
    mode: tool.mode,
    backend: backend.name,
    binary,
    installed: command
      ? stagesOf(command).every((stage) => findProgram(programPath(stage), place))
      : null,
    risk_tier: riskTier,
    cedar_resource: tool.cedar?.resource ?? null,
  };
}

function cells(row: Row): string[] {
  const installed = row.installed === null ? "-" : row.installed ? "yes" : "no";
  return [
    row.name,
    row.mode,
    row.binary ?? `(${row.backend})`,
    installed,
    row.risk_tier,
    row.cedar_resource ?? "-",
  ];
}

/** What each tool adds to a server's list of tools, with either kind of replies. */
async function printTokens(tools: readonly Tool[], json: boolean): Promise<void> {
  const { costOf } = await import("../server/menu/cost.ts");
  const rows = tools.map((tool) => ({ name: tool.name, ...costOf(tool) }))
    .sort((a, b) => b.compact - a.compact);
  const sum = (key: "full" | "compact"): number => rows.reduce((all, row) => all + row[key], 0);
  const total = { full: sum("full"), compact: sum("compact") };
  if (json) return printJson({ tools: rows, total });
  const all = [...rows, { name: "(all, estimated)", ...total }];
  printTable([
    ["TOOL", "FULL", "COMPACT"],
    ...all.map((row) => [row.name, `${row.full}`, `${row.compact}`]),
  ]);
}

const command: Command = {
  usage: ["list [DIR] [--tokens]"],
  description:
    "Lists the tools in a folder (default ./tools). A broken file is reported, and the exit code is then 1.",
  flags: {
    tokens: { help: "Estimate what each tool costs a model, in tokens" },
    ...TOOLS_FLAG,
    "require-signatures": OPERATOR_FLAGS["require-signatures"]!,
  },
  examples: ["toolclad list", "toolclad list examples/tools --json"],
  async run(input) {
    if (input.positionals.length > 1) throw usageError("name one folder");
    const toolbox = await openCliToolbox(input, { dir: input.positionals[0] });
    const rows = [...toolbox.snapshot().operations.values()].map((operation) =>
      rowOf(operation, toolbox.project())
    );
    const failures = toolbox.failures();
    if (input.has("tokens")) {
      await printTokens(toolbox.list(), input.json);
      for (const { file, error } of failures) printError(`${file}: ${error.message}`);
    } else if (input.json) {
      printJson({
        tools: rows,
        failures: failures.map(({ file, error }) => ({ file, error: errorJson(error) })),
      });
    } else {
      if (rows.length === 0) print(`No tools found in ${toolbox.dir}`);
      else {printTable([
          ["TOOL", "MODE", "BINARY", "INSTALLED", "RISK", "CEDAR RESOURCE"],
          ...rows.map(cells),
        ]);}
      for (const { file, error } of failures) printError(`${file}: ${error.message}`);
    }
    return failures.length > 0 ? EXIT.refused : EXIT.ok;
  },
};

export default command;
