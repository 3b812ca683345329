import { compileManifest, type CompileOptions } from "../manifest/compile.ts";
import type { Contract } from "../manifest/contract.ts";
import type { Problem } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import { dirname, resolve } from "../platform/path.ts";
import { readSource } from "../project/files.ts";
import { projectOfFolder } from "../project/manifest_files.ts";
import type { Project } from "../project/types.ts";
import type { Verifier } from "../signing/enforce.ts";

/** How a manifest file is loaded. */
export interface LoadOptions extends CompileOptions {
  /** Refuses a manifest without a valid signature, whatever `toolclad.toml` says. */
  readonly requireSignatures?: boolean | undefined;
}

/** A manifest, and the project that was found from its folder. */
export interface Loaded {
  readonly contract: Contract;
  readonly project: Project;
  readonly warnings: readonly Problem[];
}

export function demandsSignatures({ config }: Project, options: LoadOptions): boolean {
  return Boolean(options.requireSignatures) || config.signatures?.require === true;
}

/** The verifier, if signatures are required. The signing code loads only then. */
export async function verifierFor(
  project: Project,
  options: LoadOptions,
): Promise<Verifier | undefined> {
  if (!demandsSignatures(project, options)) return undefined;
  return (await import("../signing/enforce.ts")).openVerifier(project);
}

/** Compiles a manifest file and checks no signature: the caller does, or runs nothing. */
export function readManifest(path: string, options: CompileOptions = {}): Loaded {
  const file = resolve(platform.cwd(), path);
  const { text, bytes } = readSource(file, "invalid_manifest");
  const { project, types } = projectOfFolder(dirname(file));
  const customTypes = options.customTypes ?? types;
  const contract = compileManifest(text, { ...options, customTypes, file, bytes });
  return { contract, project, warnings: contract.warnings };
}

export function verified(loaded: Loaded, verifier: Verifier | undefined): Loaded {
  return { ...loaded, warnings: [...loaded.warnings, ...verifier?.check(loaded.contract) ?? []] };
}

/** Loads a manifest file in order to run it. */
export async function loadVerified(path: string, options: LoadOptions): Promise<Loaded> {
  const loaded = readManifest(path, options);
  return verified(loaded, await verifierFor(loaded.project, options));
}
