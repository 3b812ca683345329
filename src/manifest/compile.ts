/** The load stage: text or data in, a checked and frozen contract out. */
import type { AnyBackend } from "../backends/backend.ts";
import { BACKENDS, backendsIn } from "../backends/table.ts";
import { checkCustomTypes } from "../core/args/custom_types.ts";
import { AS_DATA, declareArgs, specifyArgs } from "../core/args/declare_all.ts";
import { warnOfIdleKeys } from "../core/args/idle_keys.ts";
import type { CustomTypes } from "../core/args/keys.ts";
import { allArgs } from "../core/args/spec.ts";
import { deepFreeze, mapValues, own, type Table } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { isEgressProgram } from "../core/programs.ts";
import { type CommandTemplate, programPath, stagesOf } from "../core/template/command.ts";
import { checkFreeText } from "../core/template/free_text.ts";
import { tokenizeTemplate } from "../core/template/tokenize.ts";
import { usageIn } from "../core/template/usage.ts";
import { checkValue } from "../core/toml/check_keys.ts";
import { collectFindings, type Findings, relocated } from "../core/toml/findings.ts";
import { parseToml } from "../core/toml/parse.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import { DEFAULT_MAX_BYTES } from "../output/keys.ts";
import { compileOutput } from "../output/reader.ts";
import { checkFloors, floorsFor } from "../process/floor.ts";
import { checkNetwork } from "../process/sandbox/destinations.ts";
import { commandManifest } from "./commands.ts";
import { type Contract, type Operation, writtenArgsOf } from "./contract.ts";
import { type Manifest, MANIFEST_KEYS } from "./keys.ts";
import { checkLock } from "./lock.ts";
import { operationsOf } from "./operations.ts";
import { checkOutputDir } from "./output_dir.ts";
import {
  checkEgress,
  checkNamesInUse,
  checkProgramNames,
  checkSections,
  warnOfIdleTables,
} from "./rules.ts";

/** How a manifest is checked. */
export interface CompileOptions {
  /** Turns unknown keys into warnings, and ignores them. */
  readonly allowUnknownKeys?: boolean | undefined;
  /** The types of `toolclad.toml`. */
  readonly customTypes?: CustomTypes | undefined;
}

const contracts = new WeakMap<Manifest, Contract>();

/** The manifest as callers see it: the derived keys added, and frozen. */
function publish(manifest: Manifest, { mode }: AnyBackend, command?: CommandTemplate): Manifest {
  const tool = { ...manifest.tool, mode: manifest.tool.mode ?? mode };
  if (command?.form !== "template") return deepFreeze({ ...manifest, tool });
  const exec = tokenizeTemplate(command.section.template!);
  return deepFreeze({ ...manifest, tool, command: { ...command.section, exec } });
}

/** A manifest's text or data, and what is known of it before its sections are compiled. */
interface Loading extends Pick<Contract, "source" | "extensions" | "customTypes"> {
  readonly findings: Findings;
  /** Set for one of `[commands]`. It keeps its own arguments, and the shared ones that it uses. */
  readonly within?: NonNullable<Contract["parent"]> & {
    readonly name: string;
    readonly ownArgs: Table<unknown>;
  };
}

function compileSections(checked: Manifest, backend: AnyBackend, loading: Loading): Contract {
  const { source, extensions, customTypes, findings, within } = loading;
  const { error } = findings;
  const section = Reflect.get(checked, backend.name);
  checkOutputDir(checked.tool.evidence?.output_dir, error);
  checkFloors(checked.tool.programs, error);
  const declared = declareArgs(checked.args, customTypes, ["args"], error);
  checkLock(checked.tool.lock, declared, error);
  checkNamesInUse(declared.keys(), section, error);
  const spec = backend.compile(section, declared, findings);
  const { command } = spec;
  if (command) checkProgramNames(checked, command, error);
  for (const name of within && spec.used ? declared.keys() : []) {
    if (!spec.used!.has(name) && !own(within!.ownArgs, name)) declared.delete(name);
  }
  if (!within) warnOfIdleTables(checked, backend, findings.warn);
  const stages = stagesOf(command);
  const egress = checked.tool.network_egress === true ||
    backendsIn(checked).some(({ network }) => network) ||
    [checked.tool.binary, ...stages.map(({ program }) => program)].some((name) =>
      name && isEgressProgram(name)
    );
  for (const arg of declared.values()) {
    if (egress) checkEgress(arg, ["args", arg.name], error);
    for (const stage of stages) checkFreeText(arg, stage, error);
  }
  const asData = { ...AS_DATA, remote: backend.network === "fixed_host" };
  const args = specifyArgs(declared, command ? usageIn(command) : () => asData, ["args"], error);
  const kept = within &&
    { args: mapValues(Object.fromEntries(args), ({ name }) => checked.args[name]!) };
  const manifest = publish({ ...checked, ...kept }, backend, command);
  const { tool, output } = manifest;
  const drafts = operationsOf({
    tool,
    source,
    backend,
    spec,
    args,
    name: within ? `${tool.name}.${within.name}` : tool.name,
    subCommand: within?.name,
    description: tool.description ?? "",
    riskTier: tool.risk_tier,
    humanApproval: tool.human_approval,
    output: compileOutput(output, error, findings.warn),
    maxBytes: output?.max_bytes ?? spec.maxBytes ?? DEFAULT_MAX_BYTES,
    written: { at: ["args"], args: manifest.args },
  }, { customTypes, egress, findings });
  for (const [spec, at] of drafts.flatMap(writtenArgsOf)) warnOfIdleKeys(spec, at, findings.warn);
  const types = drafts.flatMap(allArgs).map(({ definition }) => definition.type)
    .filter((type) => own(customTypes, type));
  const operations: Operation[] = [];
  const contract: Contract = {
    manifest,
    source,
    backend,
    spec,
    command,
    args,
    operations,
    extensions,
    egress,
    floors: floorsFor(tool.programs, stages.map(programPath)),
    parent: within,
    warnings: findings.warnings,
    customTypes: Object.fromEntries(types.map((type) => [type, customTypes[type]!])),
  };
  operations.push(...drafts.map((draft) => ({ contract, ...draft })));
  contracts.set(manifest, contract);
  return contract;
}

function compileCommands(checked: Manifest, loading: Loading): Contract {
  const { source, extensions, findings } = loading;
  const other = backendsIn(checked).find((backend) => backend.commands);
  if (other || checked.tool.dispatch !== "exec" || Object.keys(checked.commands!).length === 0) {
    const help =
      "give each command exec or an http table, and move anything else to a manifest of its own";
    findings.error(
      ["commands"],
      "[commands] takes at least one command, and no other backend",
      help,
    );
  }
  // What is wrong with a key that every command inherits is said once.
  findings.settle("invalid_manifest");
  const shared = declareArgs(checked.args, loading.customTypes, ["args"], findings.error);
  const [commands, operations, customTypes] = [[] as Contract[], [] as Operation[], {}];
  const contract: Contract = {
    ...{ source, extensions, commands, operations, customTypes },
    manifest: publish(checked, BACKENDS.command),
    backend: BACKENDS.command,
    spec: {},
    command: undefined,
    args: specifyArgs(shared, () => AS_DATA, ["args"], () => {}),
    warnings: findings.warnings,
    egress: false,
  };
  for (const [name, entry] of Object.entries(checked.commands!)) {
    const { manifest, place } = commandManifest(checked, name, entry, findings);
    const within = { contract, place, name, ownArgs: entry.args ?? {} };
    const own = { ...loading, within, findings: relocated(findings, place) };
    const command = compileSections(manifest as Manifest, backendsIn(manifest)[0]!, own);
    commands.push(command);
    operations.push(...command.operations);
    Object.assign(customTypes, command.customTypes);
  }
  contracts.set(contract.manifest, contract);
  return contract;
}

function compileData(data: unknown, source: Source, options: CompileOptions): Contract {
  const findings = collectFindings(source);
  const extensions: KeyPath[] = [];
  const manifest = checkValue(MANIFEST_KEYS, data, [], {
    findings,
    document: "manifest",
    allowUnknownKeys: options.allowUnknownKeys,
    onExtension: (path) => extensions.push(path),
  }) as Manifest | undefined;
  if (!manifest) throw findings.settle("invalid_manifest");
  const customTypes = checkCustomTypes(options.customTypes);
  const loading = { source, extensions, customTypes, findings };
  checkName("tool", manifest.tool.name, ["tool", "name"], findings.error);
  // Without a backend, the rest is still checked, as for a tool that needs none.
  const contract = manifest.commands
    ? compileCommands(manifest, loading)
    : compileSections(manifest, checkSections(manifest, findings) ?? BACKENDS.callback, loading);
  checkNetwork(contract.operations, findings.error);
  findings.settle("invalid_manifest");
  return contract;
}

/** Compiles a manifest's text, or throws with every error in it. */
export function compileManifest(
  text: string,
  options: CompileOptions & Omit<Source, "text"> = {},
): Contract {
  const source = { text, file: options.file, bytes: options.bytes };
  return compileData(parseToml(source, "invalid_manifest"), source, options);
}

/** A manifest's contract. An object that no loader made is checked in full, on every use. */
export function contractOf(manifest: Manifest, options?: () => CompileOptions): Contract {
  return contracts.get(manifest) ?? compileData(manifest, { text: "" }, options?.() ?? {});
}
