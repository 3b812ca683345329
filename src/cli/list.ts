import { programPath, stagesOf } from "../core/template/command.ts";
import type { Operation } from "../manifest/contract.ts";
import { findProgram } from "../process/program.ts";
import { programPlaces } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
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

const command: Command = {
  usage: ["list [DIR]"],
  description:
    "Lists the tools in a folder (default ./tools). A broken file is reported, and the exit code is then 1.",
  flags: { ...TOOLS_FLAG, "require-signatures": OPERATOR_FLAGS["require-signatures"]! },
  examples: ["toolclad list", "toolclad list examples/tools --json"],
  async run(input) {
    if (input.positionals.length > 1) throw usageError("name one folder");
    const toolbox = await openCliToolbox(input, { dir: input.positionals[0] });
    const rows = [...toolbox.snapshot().operations.values()].map((operation) =>
      rowOf(operation, toolbox.project())
    );
    const failures = toolbox.failures();
    if (input.json) {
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
