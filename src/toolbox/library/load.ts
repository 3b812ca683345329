import type { CustomTypes } from "../../core/args/keys.ts";
import { lazy } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Scope } from "../../core/net/scope.ts";
import { checkOptions } from "../../core/options.ts";
import { formatProblem } from "../../core/problems.ts";
import { compileManifest, contractOf } from "../../manifest/compile.ts";
import type { Contract } from "../../manifest/contract.ts";
import type { Manifest } from "../../manifest/keys.ts";
import { refusing } from "../../platform/as_refusal.ts";
import { platform } from "../../platform/mod.ts";
import { resolve } from "../../platform/path.ts";
import { discoverProject, readConfig, readScope } from "../../project/discover.ts";
import type { LoadOptions } from "../../project/options.ts";
import type { Project } from "../../project/types.ts";
import { offlineVerifier } from "../../signing/enforce.ts";
import { demandsSignatures } from "../../signing/required.ts";
import { type Loaded, readManifest, verified } from "../load_file.ts";

const projects = new WeakMap<Contract, Project>();

const LOAD_OPTIONS = ["allowUnknownKeys", "customTypes", "requireSignatures"];

function adopt({ contract, project, warnings }: Loaded): Manifest {
  for (const warning of warnings) platform.writeStderr(`warning: ${formatProblem(warning)}\n`);
  projects.set(contract, project);
  return contract.manifest;
}

function refuseIfUnsignable(project: Project, options: LoadOptions): void {
  if (!demandsSignatures(project, options)) return;
  const message =
    "signatures are required, and only a file can have one; load it with loadManifest";
  throw new ToolCladError("signature_invalid", message);
}

/** A manifest's contract and project. One that no loader here made belongs to the caller's folder. */
export function bindingOf(manifest: Manifest): { contract: Contract; project: Project } {
  const callers = lazy(() => discoverProject(platform.cwd()));
  const contract = contractOf(manifest, () => ({ customTypes: callers().config.types }));
  const known = projects.get(contract);
  if (known) return { contract, project: known };
  if (contract.source.file !== undefined) {
    const message = "this manifest belongs to a toolbox, whose rules apply to it; use toolbox.call";
    throw new ToolCladError("usage", message);
  }
  refuseIfUnsignable(callers(), {});
  projects.set(contract, callers());
  return { contract, project: callers() };
}

/** Like {@link loadManifest}, with options. */
export function loadManifestWithOptions(path: string, options: LoadOptions = {}): Manifest {
  checkOptions(options, LOAD_OPTIONS, "loadManifestWithOptions");
  return refusing(() => {
    const loaded = readManifest(path, options);
    const verifier = demandsSignatures(loaded.project, options)
      ? offlineVerifier(loaded.project)
      : undefined;
    return adopt(verified(loaded, verifier));
  });
}

/**
 * Loads a manifest, with the `toolclad.toml`, scope and policies found upward from its folder.
 * Throws a `ToolCladError` that lists every fault. Warnings go to stderr.
 */
export function loadManifest(path: string): Manifest {
  return loadManifestWithOptions(path);
}

/** Loads a manifest's text as if it lay in `baseDir`, by default the current folder. */
export function loadManifestFromString(
  text: string,
  options: LoadOptions & { readonly baseDir?: string | undefined } = {},
): Manifest {
  checkOptions(options, [...LOAD_OPTIONS, "baseDir"], "loadManifestFromString");
  return refusing(() => {
    const project = discoverProject(options.baseDir ?? ".");
    refuseIfUnsignable(project, options);
    const { allowUnknownKeys, customTypes = project.config.types } = options;
    const contract = compileManifest(text, { allowUnknownKeys, customTypes });
    return adopt({ contract, project, warnings: contract.warnings });
  });
}

/** The `[types]` of a `toolclad.toml`. */
export function loadCustomTypes(path: string): CustomTypes {
  return refusing(() =>
    readConfig({ file: resolve(platform.cwd(), path), walked: false }).types ?? {}
  );
}

/** The `[types]` of the `toolclad.toml` that applies in a folder. */
export function discoverCustomTypes(dir = "."): CustomTypes {
  return refusing(() => discoverProject(dir).config.types ?? {});
}

/** Reads and checks a scope file. */
export function loadScopeFile(path: string): Scope {
  return refusing(() => readScope({ file: resolve(platform.cwd(), path), walked: false }));
}

/** The scope that applies in a folder, or `null` if no scope file is found. */
export function discoverScope(dir = "."): Scope | null {
  return refusing(() =>
    discoverProject(dir, { config: {}, configFile: undefined }).scope() ?? null
  );
}
