/** Reads a tools folder and the operator's files into a snapshot. */
import { sameBytes } from "../core/encoding.ts";
import { ToolCladError } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { compileManifest } from "../manifest/compile.ts";
import type { Contract } from "../manifest/contract.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { policiesOf } from "../policy/cedar/load.ts";
import { discoverProject, isFileLike } from "../project/discover.ts";
import { readSource } from "../project/files.ts";
import { findManifests, type ManifestFile } from "../project/manifest_files.ts";
import type { LoadFailure } from "../project/options.ts";
import {
  type LoadedManifest,
  type Snapshot,
  snapshotOf,
  type SnapshotOptions,
  withManifests,
} from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import type { Verifier } from "../signing/enforce.ts";
import { verifierFor } from "../signing/required.ts";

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
function isStillTrusted({ contract }: LoadedManifest, verifier: Verifier | undefined): boolean {
  try {
    verifier?.check(contract);
    return true;
  } catch (thrown) {
    asRefusal(thrown);
    return false;
  }
}

function loadOne(
  found: ManifestFile,
  before: LoadedManifest | undefined,
  options: SnapshotOptions,
  verifier?: Verifier,
): LoadedManifest {
  if ("error" in found) throw found.error;
  const { file, text, bytes } = readSource(found.file, "invalid_manifest");
  const types = JSON.stringify(found.types ?? {});
  const old = before?.contract.source.bytes;
  // Keeping the contract keeps its sessions. The bytes are compared, since those are what is signed.
  const unchanged = before?.types === types && old && sameBytes(old, bytes);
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
  manifests: Map<string, LoadedManifest>,
  before: Snapshot | undefined,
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

/** Reads the scope and the policies now, so that every call on this snapshot sees the same ones. */
async function readRules(snapshot: Snapshot, failures: LoadFailure[]): Promise<void> {
  const policies = await policiesOf(snapshot);
  if (policies?.error) failures.push({ file: snapshot.policyFolder!.dir, error: policies.error });
  try {
    snapshot.scope();
  } catch (thrown) {
    failures.push({ file: snapshot.project.scopeFile!, error: asRefusal(thrown) });
  }
}

export async function readSnapshot(
  dir: string,
  options: SnapshotOptions,
  before?: Snapshot,
): Promise<Snapshot> {
  const failures: LoadFailure[] = [];
  const project = before ? projectAfter(before.project, failures) : discoverProject(dir);
  const snapshot = snapshotOf(project, options, before);
  await readRules(snapshot, failures);
  const verifier = await verifierFor(project, options);
  const manifests = new Map<string, LoadedManifest>();
  for (const found of findManifests(dir, project.config.types)) {
    const last = before?.manifests.get(found.file);
    try {
      manifests.set(found.file, loadOne(found, last, options, verifier));
    } catch (thrown) {
      failures.push({ file: found.file, error: asRefusal(thrown) });
      if (last && isStillTrusted(last, verifier)) manifests.set(found.file, last);
    }
  }
  dropDuplicates(manifests, before, failures);
  return withManifests(snapshot, manifests, failures);
}
