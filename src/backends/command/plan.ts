import { own, type Table } from "../../core/data.ts";
import type { CommandTemplate } from "../../core/template/command.ts";
import type { Launch } from "../../process/launch.ts";
import type { Planning } from "../backend.ts";
import { outgoing, programLaunch } from "../program.ts";
import type { BackendRequest } from "../runner.ts";
import { type CommandSpec, executorVariable } from "./spec.ts";

export interface CommandRequest extends BackendRequest {
  readonly launch: Launch;
  readonly template: CommandTemplate;
  readonly stdin: string | undefined;
  /** Set when argv names `{_output_file}`: that file is then the output. */
  readonly outputFile: string | undefined;
}

function executorVariables(planning: Planning): Table<string> {
  const args = Object.entries(outgoing(planning)).map(([name, value]) => [
    executorVariable(name),
    Array.isArray(value) ? JSON.stringify(value) : String(value),
  ]);
  return {
    ...Object.fromEntries(args),
    TOOLCLAD_SCAN_ID: planning.scanId,
    TOOLCLAD_TOOL_NAME: planning.operation.tool.name,
    TOOLCLAD_EVIDENCE_DIR: planning.evidenceRoot,
    TOOLCLAD_OUTPUT_DIR: planning.outputPath.dir,
  };
}

function stdinText({ stdin }: CommandTemplate, { args }: Planning): string | undefined {
  const input = stdin && own(args.values, stdin.name);
  if (input === undefined) return undefined;
  if (stdin!.type === "json") return JSON.stringify(input);
  return Array.isArray(input) ? input.join(stdin!.definition.join ?? "\n") : String(input);
}

export function planCommand({ command }: CommandSpec, planning: Planning): CommandRequest {
  const { dir, file, captured, named } = planning.outputPath;
  const isExecutor = command.form === "executor";
  const launch = programLaunch(command, planning, isExecutor ? executorVariables(planning) : {});
  // It may sit in a conditional that does not hold.
  const writesFile = command.slots.has("_output_file") &&
    [launch.argv, ...launch.pipe ?? []].flat().some((entry) => entry.includes(file));
  const writesThere = writesFile || isExecutor;
  return {
    launch,
    template: command,
    stdin: stdinText(command, planning),
    outputDir: writesThere ? dir : undefined,
    unmadeOutputDir: !writesThere && captured && !named ? dir : undefined,
    outputFile: writesFile ? file : undefined,
  };
}
