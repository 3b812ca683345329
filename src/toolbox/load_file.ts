import { compileManifest, type CompileOptions } from "../manifest/compile.ts";
import { platform } from "../platform/mod.ts";
import { dirname, resolve } from "../platform/path.ts";
import { readSource } from "../project/files.ts";
import { projectOfFolder } from "../project/manifest_files.ts";
import type { LoadOptions } from "../project/options.ts";
import type { LoadedManifest } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import type { Verifier } from "../signing/enforce.ts";
import { verifierFor } from "../signing/required.ts";

/** A manifest, and the project that was found from its folder. */
export interface Loaded extends LoadedManifest {
  readonly project: Project;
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
