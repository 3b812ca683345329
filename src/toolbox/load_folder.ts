/** One consistent reading of a tools folder and the operator's files. A reload makes a new one. */
import { lazy } from "../core/data.ts";
import { type Problem, ToolCladError } from "../core/errors.ts";
import { compileManifest, type CompileOptions } from "../manifest/compile.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import { operationSchema } from "../manifest/schema/mcp.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { asRefusal } from "../project/as_refusal.ts";
import { discoverProject, isFileLike } from "../project/discover.ts";
import { readSource } from "../project/files.ts";
import { findManifests, type ManifestFile } from "../project/manifest_files.ts";
import type { Project } from "../project/types.ts";
import type { Verifier } from "../signing/enforce.ts";
import { verifierFor } from "./load_file.ts";
import { policiesOf, type Setting, settingOf, type SettingOptions } from "../project/snapshot.ts";
import type { LoadFailure, Tool, ToolboxOptions } from "./types.ts";

export type ShelfOptions =
  & ToolboxOptions
  & SettingOptions
  & Pick<CompileOptions, "allowUnknownKeys">;

/** A manifest that loaded. */
export interface Stocked {
  readonly contract: Contract;
  readonly warnings: readonly Problem[];
  /** The custom types that it was compiled with, as JSON. */
  readonly types: string;
}

export interface Shelf {
  readonly setting: Setting;
  readonly manifests: ReadonlyMap<string, Stocked>;
  readonly operations: ReadonlyMap<string, Operation>;
  readonly tools: readonly Tool[];
  readonly failures: readonly LoadFailure[];
}

function isEmptied(configFile: string, { config }: Project): boolean {
  const hadSettings = Object.keys(config).some((key) => key !== "version");
  return hadSettings && platform.files.stat(configFile)?.size === 0;
}

/** An editor's save can make a file vanish or break for a moment, which must lift no rule. */
function projectAfter(before: Project, failures: LoadFailure[]): Project {
  const { dir, configFile } = before;
  try {
    if (configFile === undefined || isFileLike(configFile) && !isEmptied(configFile, before)) {
      return discoverProject(dir);
    }
    const message = `${visible(configFile)} is gone or empty; its last settings still hold`;
    throw new ToolCladError("invalid_config", message);
  } catch (thrown) {
    failures.push({ file: configFile ?? dir, error: asRefusal(thrown) });
    return discoverProject(dir, before);
  }
}

/** A last good version is kept only while its signature, where one is required, still holds. */
function isStillTrusted({ contract }: Stocked, verifier: Verifier | undefined): boolean {
  try {
    verifier?.check(contract);
    return true;
  } catch (thrown) {
    asRefusal(thrown);
    return false;
  }
}

function stock(
  found: ManifestFile,
  before: Stocked | undefined,
  options: ShelfOptions,
  verifier?: Verifier,
): Stocked {
  if ("error" in found) throw found.error;
  const { file, text, bytes } = readSource(found.file, "invalid_manifest");
  const types = JSON.stringify(found.types ?? {});
  const old = before?.contract.source.bytes;
  // Keeping the contract keeps its sessions. The bytes are compared, since those are what is signed.
  const unchanged = before?.types === types && old?.length === bytes.length &&
    old.every((byte, i) => byte === bytes[i]);
  const contract = unchanged ? before.contract : compileManifest(text, {
    file,
    bytes,
    customTypes: found.types,
    allowUnknownKeys: options.allowUnknownKeys,
  });
  return { contract, types, warnings: [...contract.warnings, ...verifier?.check(contract) ?? []] };
}

function namesOf({ manifest, operations }: Contract): Set<string> {
  return new Set([manifest.tool.name, ...operations.map(({ name }) => name)]);
}

/** Neither of two tools with one name is served, unless one of them already was. */
function dropDuplicates(
  manifests: Map<string, Stocked>,
  before: Shelf | undefined,
  failures: LoadFailure[],
): void {
  const claims = new Map<string, string[]>();
  for (const [file, { contract }] of manifests) {
    for (const name of namesOf(contract)) claims.set(name, [...claims.get(name) ?? [], file]);
  }
  for (const [name, files] of claims) {
    for (const file of files.length > 1 ? files : []) {
      const held = before?.manifests.get(file)?.contract;
      if ((held && namesOf(held).has(name)) || !manifests.delete(file)) continue;
      const others = visible(files.filter((other) => other !== file).join(", "));
      const message = `two tools have the name '${name}': it is also in ${others}; rename one`;
      failures.push({ file, error: new ToolCladError("invalid_manifest", message) });
    }
  }
}

function toolOf(operation: Operation): Tool {
  const schema = lazy(() => operationSchema(operation));
  const { manifest, source } = operation.contract;
  return {
    name: operation.name,
    file: source.file!,
    manifest,
    get schema() {
      return schema();
    },
  };
}

/** Reads the scope and the policies now, so that every call on this shelf sees the same ones. */
async function settle(setting: Setting, failures: LoadFailure[]): Promise<Setting> {
  const policies = await policiesOf(setting);
  if (policies?.error) failures.push({ file: setting.policyFolder!.dir, error: policies.error });
  try {
    setting.scope();
  } catch (thrown) {
    failures.push({ file: setting.project.scopeFile!, error: asRefusal(thrown) });
  }
  return setting;
}

export async function readShelf(
  dir: string,
  options: ShelfOptions,
  before?: Shelf,
): Promise<Shelf> {
  const failures: LoadFailure[] = [];
  const project = before ? projectAfter(before.setting.project, failures) : discoverProject(dir);
  // Once there were policies, an emptied folder denies rather than lifting them.
  const earlier = before?.setting.policyFolder?.dir;
  const policies = options.policies ?? (earlier === project.policies?.dir ? undefined : earlier);
  const setting = await settle(settingOf(project, { ...options, policies }), failures);
  const verifier = await verifierFor(project, options);
  const manifests = new Map<string, Stocked>();
  for (const found of findManifests(dir, project.config.types)) {
    const last = before?.manifests.get(found.file);
    try {
      manifests.set(found.file, stock(found, last, options, verifier));
    } catch (thrown) {
      failures.push({ file: found.file, error: asRefusal(thrown) });
      if (last && isStillTrusted(last, verifier)) manifests.set(found.file, last);
    }
  }
  dropDuplicates(manifests, before, failures);
  const neighbours = [...manifests.values()].map(({ contract }) => contract);
  const all = neighbours.flatMap(({ operations }) => operations).sort((a, b) =>
    a.name < b.name ? -1 : 1
  );
  return {
    setting: { ...setting, neighbours },
    manifests,
    operations: new Map(all.map((operation) => [operation.name, operation])),
    tools: Object.freeze(all.map(toolOf)),
    failures,
  };
}
