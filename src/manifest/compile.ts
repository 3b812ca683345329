/** The load stage: text or data in, a checked and frozen contract out. */
import { compileRequest } from "../backends/http/request.ts";
import { checkCustomTypes } from "../core/args/custom_types.ts";
import type { Usage } from "../core/args/declare.ts";
import { AS_DATA, declareArgs, specifyArgs } from "../core/args/declare_all.ts";
import type { CustomTypes } from "../core/args/keys.ts";
import type { DeclaredArg } from "../core/args/spec.ts";
import { deepFreeze, own } from "../core/data.ts";
import { isEgressProgram, readsAtFiles } from "../core/programs.ts";
import {
  type CommandTemplate,
  compileCommand,
  compileStartup,
  textTokens,
} from "../core/template/command.ts";
import { checkFreeText } from "../core/template/free_text.ts";
import { placeholderNames } from "../core/template/placeholders.ts";
import { tokenizeTemplate } from "../core/template/tokenize.ts";
import { checkValue } from "../core/toml/check_keys.ts";
import { collectFindings, type Findings } from "../core/toml/findings.ts";
import { parseToml } from "../core/toml/parse.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import { compileOutput } from "../output/reader.ts";
import { allArgs, type BackendKind, type Contract, type Operation } from "./contract.ts";
import { type Manifest, MANIFEST_KEYS } from "./keys.ts";
import { browserOperations, type Draft, type Parent, sessionOperations } from "./operations.ts";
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

function backendOf(manifest: Manifest): BackendKind {
  if (manifest.tool.dispatch === "callback") return "callback";
  return (["session", "browser", "http", "mcp"] as const).find((key) => manifest[key]) ?? "command";
}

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

function compileProgram(
  manifest: Manifest,
  backend: BackendKind,
  args: ReadonlyMap<string, DeclaredArg>,
  findings: Findings,
): CommandTemplate | undefined {
  const { command: section, session } = manifest;
  const command = backend === "session"
    ? compileStartup(session!, findings.error)
    : backend === "command" && section
    ? compileCommand(section, args, findings.error)
    : undefined;
  if (command) checkProgram(manifest, command, findings.error);
  if (command?.form === "template") {
    const help = "toolclad migrate rewrites it as exec";
    findings.warn(command.at, "[command] template is deprecated", help);
  }
  return command;
}

function draftOperations(backend: BackendKind, args: Draft["args"], parent: Parent): Draft[] {
  if (backend === "session") return sessionOperations(parent);
  if (backend === "browser") return browserOperations(parent);
  const { name, description = "", risk_tier, human_approval } = parent.manifest.tool;
  return [{ name, description, riskTier: risk_tier, humanApproval: human_approval, args }];
}

/** The manifest as callers see it: the derived keys added, and frozen. */
function publish(manifest: Manifest, backend: BackendKind, command?: CommandTemplate): Manifest {
  const derived = backend === "session" || backend === "browser" ? backend : "oneshot";
  const tool = { ...manifest.tool, mode: manifest.tool.mode ?? derived };
  if (command?.form !== "template") return deepFreeze({ ...manifest, tool });
  const exec = tokenizeTemplate(command.section.template!);
  return deepFreeze({ ...manifest, tool, command: { ...command.section, exec } });
}

function compileData(data: unknown, source: Source, options: CompileOptions): Contract {
  const findings = collectFindings(source);
  const { error } = findings;
  const extensions: KeyPath[] = [];
  const manifest = checkValue(MANIFEST_KEYS, data, [], {
    findings,
    document: "manifest",
    allowUnknownKeys: options.allowUnknownKeys,
    onExtension: (path) => extensions.push(path),
  }) as Manifest | undefined;
  if (!manifest) throw findings.settle("invalid_manifest");

  const { tool } = manifest;
  const backend = backendOf(manifest);
  const customTypes = checkCustomTypes(options.customTypes);
  checkSections(manifest, backend, error);
  checkNamesInUse(manifest, error);
  checkOutputDir(tool.evidence?.output_dir, error);
  const declared = declareArgs(manifest.args, customTypes, ["args"], error);
  const command = compileProgram(manifest, backend, declared, findings);
  const request = backend === "http"
    ? compileRequest(manifest.http!, declared, findings)
    : undefined;
  const egress = tool.network_egress === true || manifest.http !== undefined ||
    manifest.browser !== undefined ||
    [tool.binary, command?.program].some((p) => p && isEgressProgram(p));
  const usageOf = command ? usageIn(command) : () => ({ ...AS_DATA, remote: backend === "http" });
  for (const arg of declared.values()) {
    if (egress) checkEgress(arg, ["args", arg.name], error);
    if (command) checkFreeText(arg, command, error);
  }
  const args = specifyArgs(declared, usageOf, ["args"], error);
  const drafts = draftOperations(backend, args, { manifest, customTypes, egress, findings });
  const output = compileOutput(manifest.output, error);
  findings.settle("invalid_manifest");

  const used = drafts.flatMap(allArgs)
    .flatMap(({ definition: { type } }) =>
      own(customTypes, type) ? [[type, customTypes[type]]] : []
    );
  const operations: Operation[] = [];
  const contract: Contract = {
    manifest: publish(manifest, backend, command),
    source,
    backend,
    args,
    operations,
    warnings: findings.warnings,
    extensions,
    customTypes: Object.fromEntries(used),
    egress,
    command,
    request,
    output,
  };
  operations.push(...drafts.map((draft) => ({ ...draft, contract })));
  contracts.set(contract.manifest, contract);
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
