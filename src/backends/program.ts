/** What the backends that start a manifest's own program share. */
import type { ArgValues } from "../core/args/spec.ts";
import { mapValues, type Table } from "../core/data.ts";
import type { DryRun } from "../core/envelope.ts";
import { buildArgv, buildEnvironment } from "../core/template/argv.ts";
import { type CommandTemplate, stagesOf } from "../core/template/command.ts";
import { joined } from "../core/template/values.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { redactValues } from "../output/redact/values.ts";
import type { Launch } from "../process/launch.ts";
import type { Planning } from "./backend.ts";

/** The values as they leave toolclad: each list with `join` made one. */
export function outgoing({ operation, args }: Planning): ArgValues {
  return mapValues(args.values, (value, name) => joined(operation.args.get(name)!, value));
}

export function programLaunch(
  command: CommandTemplate,
  planning: Planning,
  variables: Table<string> = {},
): Launch {
  const { scanId, outputPath, evidenceRoot, root } = planning;
  const builtIn = (name: string): string =>
    name === "_scan_id" ? scanId : name === "_output_file" ? outputPath.file : evidenceRoot;
  const call = { builtIn, root, secret: planning.secret };
  const [argv, ...pipe] = stagesOf(command).map((stage) => buildArgv(stage, planning.args, call));
  const env = { ...variables, ...buildEnvironment(command, planning.args, call) };
  const { cwd } = command.section;
  const launch = planning.launch(argv!, env, cwd === undefined ? undefined : root(cwd));
  return pipe.length === 0 ? launch : { ...launch, pipe };
}

export function previewLaunch({ argv, cwd, env }: Launch, redactor: Redactor): Partial<DryRun> {
  return {
    argv: argv.map((entry) => redactor.text(entry)),
    ...cwd !== undefined && { cwd },
    ...Object.keys(env).length > 0 && { env: redactValues(env, redactor) },
  };
}
