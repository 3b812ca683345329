import { argsForDisplay, resolveArgsSync } from "../../core/args/resolve.ts";
import type { ArgValues } from "../../core/args/spec.ts";
import { checkArgs } from "../../core/args/validate.ts";
import type { DryRun, Envelope } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import { checkOptions, refuseUnknownOptions } from "../../core/options.ts";
import { expandSecrets, splitPlaceholders } from "../../core/template/placeholders.ts";
import type { Manifest } from "../../manifest/keys.ts";
import { redactorFor } from "../../output/redact/values.ts";
import { oneShot } from "../../pipeline/admit.ts";
import { callTool } from "../../pipeline/call.ts";
import { newContext, newScanId, workplaceOf } from "../../pipeline/context.ts";
import { shownCommand } from "../../pipeline/describe.ts";
import { buildEnvelope } from "../../pipeline/finalize.ts";
import { CALL_OPTIONS, type CallOptions } from "../../pipeline/options.ts";
import { planCall } from "../../pipeline/plan.ts";
import { askGate } from "../../pipeline/wait.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { approverOf, judge } from "../../policy/verdict.ts";
import type { OperatorOptions } from "../../project/options.ts";
import { readSecret } from "../../project/secrets.ts";
import { snapshotOf } from "../../project/snapshot.ts";
import { openToolbox as open } from "../toolbox.ts";
import type { ToolboxOf } from "../typed.ts";
import type { RawArgs, Toolbox, ToolboxOptions } from "../types.ts";
import { bindingOf } from "./load.ts";

/** The options of {@link execute}. */
export interface ExecuteOptions extends CallOptions, OperatorOptions {}

/** What {@link buildCommand} gives. */
export interface BuiltCommand {
  /** The argv, quoted for pasting, with sensitive values redacted. */
  command: string;
  argv: string[];
  /** The argv of each further stage, if the command is a pipe. */
  pipe?: string[][];
  resolvedArgs: ArgValues;
  isExecutor: boolean;
  scanId: string;
  paths: { evidenceDir: string; outputDir: string; outputFile: string };
}

const OPERATOR_OPTIONS = ["roots", "policies", "sandbox", "ledger", "resolver"];
const EXECUTE_OPTIONS = [...CALL_OPTIONS, ...OPERATOR_OPTIONS];

/** For the functions that take the manifests of one backend alone. */
function bindingFor(manifest: Manifest, section: string): ReturnType<typeof bindingOf> {
  const binding = refusing(() => bindingOf(manifest));
  const { backend, manifest: { tool } } = binding.contract;
  if (backend.name === section) return binding;
  const message = `'${tool.name}' is not run by a [${section}] section; use execute`;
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
  const workplace = workplaceOf(refusing(() => snapshotOf(project, options)));
  try {
    return await callTool(oneShot(contract), args, newContext(workplace, options));
  } finally {
    await workplace.runners.close();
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
  checkOptions(options, EXECUTE_OPTIONS, "executeMcp");
  const { contract, project } = bindingFor(manifest, "mcp");
  const snapshot = snapshotOf({ ...project, config: { ...project.config, mcp: {} } }, options);
  const context = newContext(workplaceOf(snapshot), options);
  const operation = oneShot(contract);
  const valid = resolveArgsSync(checkArgs(operation, args, snapshot));
  const plan = planCall(operation, valid, snapshot, context);
  const verdict = judge({ principal: plan.principal, operation, args: valid.values });
  approverOf(verdict, askGate({ ...verdict, plan }, context.gate));
  const outcome = plan.request.outcome!;
  const reading = {
    status: outcome.status,
    results: { raw_output: "" },
    hash: platform.sha256(""),
  };
  const ran = { plan, outcome, startedAt: Date.now(), durationMs: 0 };
  return buildEnvelope(ran, reading, redactorFor(plan));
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
  checkOptions(options, EXECUTE_OPTIONS, "buildCommand");
  const { contract, project } = bindingFor(manifest, "command");
  const snapshot = snapshotOf(project, options);
  const operation = oneShot(contract);
  const shown = argsForDisplay(checkArgs(operation, args, snapshot));
  const caller = { principal: "local", scanId: newScanId(), secrets: new Set<string>() };
  // The environment is no part of the result, so its secrets need not be set.
  const plan = planCall(operation, shown, snapshot, caller, () => "");
  return {
    command: shownCommand(plan, redactorFor(plan)).command,
    argv: [...plan.request.launch!.argv],
    ...plan.request.launch!.pipe && { pipe: plan.request.launch!.pipe.map((argv) => [...argv]) },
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
 * A broken file is listed in `failures()`, and the others still load. `Tools` is the type that
 * `toolclad schema --format ts` writes.
 */
export async function openToolbox<Tools = never>(
  dir = "tools",
  options: ToolboxOptions = {},
): Promise<ToolboxOf<Tools>> {
  const known = [...OPERATOR_OPTIONS, "handlers", "requireSignatures"];
  refuseUnknownOptions(options, known, "openToolbox");
  return await open(dir, options) as Toolbox as ToolboxOf<Tools>;
}
