/** The load stage: text or data in, a checked and frozen contract out. */
import type { AnyBackend } from "../backends/backend.ts";
import { BACKENDS, backendsIn } from "../backends/table.ts";
import { checkCustomTypes } from "../core/args/custom_types.ts";
import type { Usage } from "../core/args/declare.ts";
import { AS_DATA, declareArgs, specifyArgs } from "../core/args/declare_all.ts";
import { warnOfIdleKeys } from "../core/args/idle_keys.ts";
import type { CustomTypes } from "../core/args/keys.ts";
import { allArgs, type DeclaredArg } from "../core/args/spec.ts";
import { deepFreeze, own } from "../core/data.ts";
import { isEgressProgram, readsAtFiles } from "../core/programs.ts";
import { type CommandTemplate, textTokens } from "../core/template/command.ts";
import { checkFreeText } from "../core/template/free_text.ts";
import { placeholderNames } from "../core/template/placeholders.ts";
import { tokenizeTemplate } from "../core/template/tokenize.ts";
import { checkValue } from "../core/toml/check_keys.ts";
import { collectFindings, type Findings } from "../core/toml/findings.ts";
import { parseToml } from "../core/toml/parse.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import { DEFAULT_MAX_BYTES } from "../output/keys.ts";
import { compileOutput } from "../output/reader.ts";
import { checkFloors } from "../process/floor.ts";
import { type Contract, type Operation, writtenArgsOf } from "./contract.ts";
import { type Manifest, MANIFEST_KEYS } from "./keys.ts";
import { operationsOf } from "./operations.ts";
import { checkOutputDir } from "./output_dir.ts";
import { checkEgress, checkNamesInUse, checkProgram, checkSections } from "./rules.ts";

/** How a manifest is checked. */
export interface CompileOptions {
  /** Turns unknown keys into warnings, and ignores them. */
  readonly allowUnknownKeys?: boolean | undefined;
  /** The types of `toolclad.toml`. */
  readonly customTypes?: CustomTypes | undefined;
}

const contracts = new WeakMap<Manifest, Contract>();

function usageIn(command: CommandTemplate): (arg: DeclaredArg) => Usage {
  const inArgv = new Set<string>();
  const startsToken = new Set<string>();
  for (const parts of textTokens(command.tokens)) {
    // Placeholders before a value may all be empty, so only literal text keeps it from the start.
    const isExposed = typeof parts[0] !== "string" || /^-+$/.test(parts[0]);
    for (const name of placeholderNames(parts)) {
      inArgv.add(name);
      if (isExposed) startsToken.add(name);
    }
  }
  const readsFiles = readsAtFiles(command.program);
  return ({ name }) => ({
    whitespaceHonoured: command.form === "exec",
    inArgv: inArgv.has(name),
    startsToken: startsToken.has(name),
    readsAtFiles: readsFiles,
  });
}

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
}

function compileSections(checked: Manifest, backend: AnyBackend, loading: Loading): Contract {
  const { source, extensions, customTypes, findings } = loading;
  const { error } = findings;
  const section = Reflect.get(checked, backend.name);
  checkOutputDir(checked.tool.evidence?.output_dir, error);
  checkFloors(checked.tool.programs, error);
  const declared = declareArgs(checked.args, customTypes, ["args"], error);
  checkNamesInUse(declared.keys(), section, error);
  const spec = backend.compile(section, declared, findings);
  const { command } = spec;
  if (command) checkProgram(checked, command, error);
  const egress = checked.tool.network_egress === true ||
    backendsIn(checked).some(({ network }) => network) ||
    [checked.tool.binary, command?.program].some((name) => name && isEgressProgram(name));
  for (const arg of declared.values()) {
    if (egress) checkEgress(arg, ["args", arg.name], error);
    if (command) checkFreeText(arg, command, error);
  }
  const asData = { ...AS_DATA, remote: backend.network === "fixed_host" };
  const args = specifyArgs(declared, command ? usageIn(command) : () => asData, ["args"], error);
  const manifest = publish(checked, backend, command);
  const { tool, output } = manifest;
  const drafts = operationsOf({
    ...{ tool, source, backend, spec, args },
    name: tool.name,
    description: tool.description ?? "",
    riskTier: tool.risk_tier,
    humanApproval: tool.human_approval,
    output: compileOutput(output, error),
    maxBytes: output?.max_bytes ?? spec.maxBytes ?? DEFAULT_MAX_BYTES,
    written: { at: ["args"], args: manifest.args },
  }, { customTypes, egress, findings });
  for (const [spec, at] of drafts.flatMap(writtenArgsOf)) warnOfIdleKeys(spec, at, findings.warn);
  const types = drafts.flatMap(allArgs).map(({ definition }) => definition.type)
    .filter((type) => own(customTypes, type));
  const operations: Operation[] = [];
  const contract: Contract = {
    ...{ manifest, source, backend, spec, command, args, operations, extensions, egress },
    warnings: findings.warnings,
    customTypes: Object.fromEntries(types.map((type) => [type, customTypes[type]!])),
  };
  operations.push(...drafts.map((draft) => ({ ...draft, contract })));
  contracts.set(manifest, contract);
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
  // Without a backend, the rest is still checked, as for a tool that needs none.
  const backend = checkSections(manifest, findings) ?? BACKENDS.callback;
  const contract = compileSections(manifest, backend, {
    source,
    extensions,
    customTypes,
    findings,
  });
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
