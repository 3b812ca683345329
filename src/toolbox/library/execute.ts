import { argsForDisplay, resolveArgsSync } from "../../core/args/resolve.ts";
import type { ArgValues } from "../../core/args/spec.ts";
import { checkArgs } from "../../core/args/validate.ts";
import type { CommandRequest } from "../../core/call.ts";
import type { DryRun, Envelope } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import { expandSecrets, splitPlaceholders } from "../../core/template/placeholders.ts";
import type { BackendKind } from "../../manifest/contract.ts";
import type { Manifest } from "../../manifest/keys.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import { askGate, permit, rule } from "../../pipeline/authorize.ts";
import { callOperation, gateOf, oneShot } from "../../pipeline/call.ts";
import { dryRunOf, shownCommand } from "../../pipeline/describe.ts";
import { buildEnvelope } from "../../pipeline/finalize.ts";
import { newIdentity, planCall } from "../../pipeline/plan.ts";
import { Backends, DELEGATION_PREVIEW } from "../../pipeline/run.ts";
import { platform } from "../../platform/mod.ts";
import { readSecret } from "../../project/secrets.ts";
import { settingOf } from "../../project/snapshot.ts";
import { CALL_OPTIONS, OPERATOR_OPTIONS, refuseUnknownOptions } from "../options.ts";
import { openToolbox as open } from "../toolbox.ts";
import type { CallOptions, OperatorOptions, RawArgs, Toolbox, ToolboxOptions } from "../types.ts";
import { bindingOf, refusing } from "./load.ts";

/** The options of {@link execute}. */
export interface ExecuteOptions extends CallOptions, OperatorOptions {}

/** What {@link buildCommand} gives. */
export interface BuiltCommand {
  /** The argv, quoted for pasting, with sensitive values redacted. */
  command: string;
  argv: string[];
  resolvedArgs: ArgValues;
  isExecutor: boolean;
  scanId: string;
  paths: { evidenceDir: string; outputDir: string; outputFile: string };
}

const EXECUTE_OPTIONS = [...CALL_OPTIONS, ...OPERATOR_OPTIONS];

function bindingFor(manifest: Manifest, backend: BackendKind): ReturnType<typeof bindingOf> {
  const binding = refusing(() => bindingOf(manifest));
  if (binding.contract.backend === backend) return binding;
  const message =
    `'${binding.contract.manifest.tool.name}' is not run by a [${backend}] section; use execute`;
  throw new ToolCladError("not_executable", message);
}

/** Reports what a call would do, asks no one and runs nothing. */
export function execute(
  manifest: Manifest,
  args: RawArgs | undefined,
  options: ExecuteOptions & { dryRun: true },
): Promise<DryRun>;
/**
 * Validates, authorises and runs one call. A refusal throws a `ToolCladError`; a tool that ran gives
 * an envelope, whatever its status.
 */
export function execute(
  manifest: Manifest,
  args?: RawArgs,
  options?: ExecuteOptions & { dryRun?: false },
): Promise<Envelope>;
/** For a `dryRun` that is not known until run time. */
export function execute(
  manifest: Manifest,
  args?: RawArgs,
  options?: ExecuteOptions,
): Promise<Envelope | DryRun>;
export async function execute(
  manifest: Manifest,
  args?: RawArgs,
  options: ExecuteOptions = {},
): Promise<Envelope | DryRun> {
  refuseUnknownOptions(options, EXECUTE_OPTIONS, "execute");
  const { contract, project } = refusing(() => bindingOf(manifest));
  const backends = new Backends();
  try {
    return await callOperation(
      oneShot(contract),
      args,
      refusing(() => settingOf(project, options)),
      backends,
      options,
    );
  } finally {
    if (contract.backend === "mcp") await backends.close();
  }
}

/** {@link execute}, for `[http]` manifests alone. */
export const executeHttp: typeof execute =
  (async (manifest: Manifest, args?: RawArgs, options?: ExecuteOptions) => {
    bindingFor(manifest, "http");
    return await execute(manifest, args, options);
  }) as typeof execute;

/**
 * Validates and maps an `[mcp]` call and returns its `delegation_preview`. It never calls the server
 * and asks no Cedar policy, and its gate must answer at once; {@link execute} makes the real call.
 */
export function executeMcp(
  manifest: Manifest,
  args?: RawArgs,
  options: Pick<ExecuteOptions, "gate" | "approve" | "roots"> = {},
): Envelope {
  const { contract, project } = bindingFor(manifest, "mcp");
  const setting = settingOf({ ...project, config: { ...project.config, mcp: {} } }, options);
  const operation = oneShot(contract);
  const plan = planCall(
    operation,
    resolveArgsSync(checkArgs(operation, args, setting)),
    setting,
    newIdentity(),
  );
  const ruling = rule(plan);
  const preview = (): DryRun => dryRunOf(plan, ruling.authorization);
  permit(plan, ruling, askGate(plan, ruling, gateOf(options), { preview, signal: undefined }));
  const reading = {
    status: DELEGATION_PREVIEW.status,
    results: { raw_output: "" },
    hash: platform.sha256(""),
  };
  return buildEnvelope(
    plan,
    DELEGATION_PREVIEW,
    reading,
    { startedAt: Date.now(), durationMs: 0 },
    createRedactor(plan.secrets),
  );
}

/**
 * Validates the arguments and builds the argv. It resolves no name and asks no gate or policy, so it
 * authorises nothing: only {@link execute} does.
 */
export function buildCommand(
  manifest: Manifest,
  args?: RawArgs,
  options: Pick<ExecuteOptions, "roots"> = {},
): BuiltCommand {
  const { contract, project } = bindingFor(manifest, "command");
  const setting = settingOf(project, options);
  // The environment is no part of the result, so its secrets need not be set.
  const withoutSecrets = { ...setting, secret: () => "" };
  const operation = oneShot(contract);
  const plan = planCall(
    operation,
    argsForDisplay(checkArgs(operation, args, setting)),
    withoutSecrets,
    newIdentity(),
  );
  return {
    command: shownCommand(plan, createRedactor(plan.secrets)).command,
    argv: [...(plan.request as CommandRequest).launch.argv],
    resolvedArgs: plan.args.values,
    isExecutor: contract.command!.form === "executor",
    scanId: plan.scanId,
    paths: {
      evidenceDir: plan.evidenceRoot,
      outputDir: plan.outputPath.dir,
      outputFile: plan.outputPath.file,
    },
  };
}

/** The same as {@link buildCommand}, whose result has `argv` too. */
export const buildCommandArgv: typeof buildCommand = buildCommand;

/** Fills each `{_secret:name}` in a text, and leaves the rest as it is. */
export function injectTemplateVars(text: string): string {
  return expandSecrets(splitPlaceholders(text, { json: true }), readSecret);
}

/**
 * Loads every `*.clad.toml` in a folder and beneath it; a project's folder stands for its `tools/`.
 * A broken file is listed in `failures()`, and the others still load.
 */
export async function openToolbox(dir = "tools", options: ToolboxOptions = {}): Promise<Toolbox> {
  const known = [...OPERATOR_OPTIONS, "handlers", "requireSignatures"];
  refuseUnknownOptions(options, known, "openToolbox");
  return await open(dir, options);
}
