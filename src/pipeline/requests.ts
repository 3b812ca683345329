/** For each backend, what a call with these values would send to it. */
import { buildRequest, checkHeaderValue } from "../backends/http/request.ts";
import { unencoded } from "../backends/http/url.ts";
import type { McpServerConfig } from "../backends/mcp/keys.ts";
import { LINE_ARG } from "../backends/session/line.ts";
import type { ArgValues } from "../core/args/spec.ts";
import type { CommandRequest, McpRequest, Plan, Request, ValidArgs } from "../core/call.ts";
import { mapValues, own, type Table } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { buildArgv } from "../core/template/argv.ts";
import { expandSecrets, splitPlaceholders } from "../core/template/placeholders.ts";
import { joined } from "../core/template/values.ts";
import type { BackendKind, Contract } from "../manifest/contract.ts";
import type { Launch } from "../process/launch.ts";
import { rootPath } from "../project/roots.ts";
import type { Setting } from "../project/snapshot.ts";
import { confinementFor } from "./confinement.ts";

/** A plan in the making. */
export interface Draft extends Pick<Plan, "scanId" | "evidenceRoot" | "outputPath"> {
  readonly contract: Contract;
  readonly args: ValidArgs;
  readonly setting: Setting;
  /** Reads a secret, and notes it for redaction. */
  secret(name: string): string;
}

function launchOf(
  argv: readonly string[],
  env: Table<string>,
  cwd: string | undefined,
  draft: Draft,
): Launch {
  const { contract, setting, args, evidenceRoot } = draft;
  return {
    argv,
    projectRoot: setting.project.root,
    extraPath: setting.project.config.runtime?.path ?? [],
    env,
    cwd,
    limits: contract.manifest.tool.limits,
    confinement: confinementFor(contract, args.values, setting, evidenceRoot),
  };
}

/** The values as they leave toolclad: each list with `join` made one. */
function outgoing({ contract, args }: Draft): ArgValues {
  return mapValues(args.values, (value, name) => joined(contract.args.get(name)!, value));
}

function executorVariables(draft: Draft): Table<string> {
  const args = Object.entries(outgoing(draft)).map(([name, value]) => [
    `TOOLCLAD_ARG_${name.toUpperCase().replace(/\W/g, "_")}`,
    Array.isArray(value) ? JSON.stringify(value) : String(value),
  ]);
  return {
    ...Object.fromEntries(args),
    TOOLCLAD_SCAN_ID: draft.scanId,
    TOOLCLAD_TOOL_NAME: draft.contract.manifest.tool.name,
    TOOLCLAD_EVIDENCE_DIR: draft.evidenceRoot,
    TOOLCLAD_OUTPUT_DIR: draft.outputPath.dir,
  };
}

function programLaunch(draft: Draft): Launch {
  const command = draft.contract.command!;
  const root = (name: string): string => rootPath(draft.setting.roots, name);
  const builtIn = (name: string): string =>
    name === "_scan_id"
      ? draft.scanId
      : name === "_output_file"
      ? draft.outputPath.file
      : draft.evidenceRoot;
  const argv = buildArgv(command, draft.args, { builtIn, root });
  const env: Record<string, string> = {};
  for (const [name, parts] of command.env) env[name] = expandSecrets(parts, draft.secret);
  if (command.form === "executor") Object.assign(env, executorVariables(draft));
  const { cwd } = command.section;
  return launchOf(argv, env, cwd === undefined ? undefined : root(cwd), draft);
}

function commandRequest(draft: Draft): CommandRequest {
  const { contract, args, outputPath } = draft;
  const { stdin, form, slots } = contract.command!;
  const launch = programLaunch(draft);
  const input = stdin && own(args.values, stdin.name);
  // It may sit in a conditional that does not hold.
  const writesFile = slots.has("_output_file") &&
    launch.argv.some((entry) => entry.includes(outputPath.file));
  const writesThere = writesFile || form === "executor";
  const { capture = true, output_dir } = contract.manifest.tool.evidence ?? {};
  return {
    backend: "command",
    launch,
    stdin: input === undefined
      ? undefined
      : Array.isArray(input)
      ? input.join(stdin!.definition.join ?? "\n")
      : String(input),
    outputDir: writesThere ? outputPath.dir : undefined,
    unmadeOutputDir: !writesThere && capture && output_dir === undefined
      ? outputPath.dir
      : undefined,
    outputFile: writesFile ? outputPath.file : undefined,
  };
}

/** How to reach a server that the operator declared. */
export function serverAccess(
  { exec, env = {}, url, headers = {} }: McpServerConfig,
  secret: (name: string) => string,
  launch: (argv: string[], env: Table<string>) => Launch,
): Pick<McpRequest, "launch" | "remote"> {
  const expand = (text: string): string => expandSecrets(splitPlaceholders(text), secret);
  if (exec) return { launch: launch(exec.map(expand), mapValues(env, expand)) };
  return {
    remote: {
      url: expandSecrets(splitPlaceholders(url!), (name) => unencoded(secret(name))),
      headers: mapValues(headers, (text, name) => checkHeaderValue(name, expand(text))),
    },
  };
}

function mcpRequest(draft: Draft): McpRequest {
  const { project } = draft.setting;
  const { server, tool, field_map } = draft.contract.manifest.mcp!;
  const mapped = Object.entries(outgoing(draft)).map((
    [name, value],
  ) => [own(field_map, name) ?? name, value]);
  const declared = own(project.config.mcp?.servers, server);
  const launch = (argv: string[], env: Table<string>): Launch => {
    const planned = launchOf(argv, env, undefined, draft);
    return planned.confinement ? planned : { ...planned, cwd: project.root };
  };
  const access = declared && serverAccess(declared, draft.secret, launch);
  return { backend: "mcp", server, tool, args: Object.fromEntries(mapped), ...access };
}

export const REQUEST_BUILDERS: Record<BackendKind, (draft: Draft) => Request> = {
  command: commandRequest,
  http: ({ contract, args, secret }) =>
    buildRequest(contract.request!, { args: contract.args, values: args.values, secret }),
  mcp: mcpRequest,
  session(draft) {
    if (draft.contract.manifest.session!.child_detection) {
      const why = "a program's output must never open a session";
      throw new ToolCladError(
        "not_executable",
        `[session.child_detection] is refused, since ${why}; remove that table`,
      );
    }
    return {
      backend: "session",
      launch: programLaunch(draft),
      line: draft.args.values[LINE_ARG] as string,
    };
  },
  browser(draft) {
    const executable = draft.setting.project.config.browser?.executable;
    const launch = launchOf(executable === undefined ? [] : [executable], {}, undefined, draft);
    return { backend: "browser", launch, scope: draft.setting.scope() };
  },
  callback: () => ({ backend: "callback" }),
};
