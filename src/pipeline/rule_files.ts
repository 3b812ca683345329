/** A tool that can write must not be able to change the rules that the next call is held to. */
import { programPath } from "../core/template/command.ts";
import { compileManifest } from "../manifest/compile.ts";
import { type Contract, programsIn } from "../manifest/contract.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, isInside, join, resolve } from "../platform/path.ts";
import {
  CONFIG_FILE,
  isFileLike,
  POLICIES_DIR,
  SCOPE_FILE,
  upwardFrom,
} from "../project/discover.ts";
import { readTextFile } from "../project/files.ts";
import { findManifests } from "../project/manifest_files.ts";
import { realForm } from "../project/roots.ts";
import type { Snapshot } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";

/** The operator's files within reach of a tool's writable roots. */
export interface RuleFiles {
  readonly readOnly: readonly string[];
  /** Places where a new file would be found first. */
  readonly absent: readonly string[];
}

/** Where discovery looks, up to the file that it found. */
function searchedFor(name: string, found: string | undefined, from: string): string[] {
  const places = upwardFrom(from).map((dir) => join(dir, name));
  if (found === undefined) return places;
  return places.includes(found) ? places.slice(0, places.indexOf(found) + 1) : [...places, found];
}

/** The folders of manifests: the one that this tool lies in, and the project's own. */
function toolFolders({ dir, root }: Project, { source }: Contract): string[] {
  const folders = [...source.file === undefined ? [] : [dir], join(root, "tools")];
  return [...new Set(folders)].filter((folder) => platform.files.stat(folder)?.kind === "dir");
}

/** The project's tools. Those that the snapshot has not loaded are read now, whatever signs them. */
function neighbours(folders: readonly string[], { project, manifests }: Snapshot): Contract[] {
  const unread = folders.filter((folder) => manifests.size === 0 || folder !== project.dir);
  const read = unread.flatMap((folder) => findManifests(folder, project.config.types)).flatMap(
    (found) => {
      try {
        if ("error" in found) return [];
        const text = readTextFile(found.file, "invalid_manifest");
        return [compileManifest(text, { customTypes: found.types, allowUnknownKeys: true })];
      } catch (thrown) {
        // A manifest that does not load runs no program.
        asRefusal(thrown);
        return [];
      }
    },
  );
  return [...read, ...Array.from(manifests.values(), ({ contract }) => contract)];
}

/** The project's own programs, which a later call may run unconfined. */
function programsOf({ root, config }: Project, contracts: Iterable<Contract>): string[] {
  const named = [
    ...[...contracts].flatMap(programsIn).map(programPath),
    ...Object.values(config.mcp?.servers ?? {}).map(({ exec }) => exec?.[0]),
    ...config.runtime?.path ?? [],
    ...Object.values(config.runtime?.programs ?? {}),
  ];
  return named.flatMap((path) => path?.includes("/") ? [resolve(root, path)] : []);
}

export function ruleFilesWithin(
  write: readonly string[],
  contract: Contract,
  snapshot: Snapshot,
): RuleFiles {
  if (write.length === 0) return { readOnly: [], absent: [] };
  const { project, policyFolder } = snapshot;
  const { file } = contract.source;
  const folders = toolFolders(project, contract);
  // A link can be replaced where it lies, and its target changed where that lies.
  const isWritable = (path: string): boolean =>
    [realForm(path), join(realForm(dirname(path)), basename(path))]
      .some((place) => write.some((root) => isInside(root, place)));
  const { key, trust_bundle } = project.config.signatures ?? {};
  const rules = [
    ...searchedFor(CONFIG_FILE, project.configFile, project.dir),
    ...searchedFor(SCOPE_FILE, project.scopeFile, project.dir),
    ...searchedFor(POLICIES_DIR, policyFolder?.dir, project.dir),
    ...[key, trust_bundle, project.config.ssh?.config, file].filter((path) => path !== undefined),
  ].filter(isWritable);
  const programs = programsOf(project, [
    contract.parent?.contract ?? contract,
    ...neighbours(folders, snapshot),
  ]).map(realForm)
    .filter((path) => !write.includes(path) && isWritable(path) && platform.files.stat(path));
  // The folders of manifests too, unless one is itself the root that was granted.
  const tools = folders.map(realForm).filter((dir) => isWritable(dir) && !write.includes(dir));
  return {
    readOnly: [...tools, ...rules.filter(isFileLike), ...programs],
    absent: rules.filter((path) =>
      !isFileLike(path) && !tools.some((dir) => isInside(dir, realForm(path)))
    ),
  };
}
