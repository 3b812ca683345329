/** A tool that can write must not be able to change the rules that the next call is held to. */
import type { Contract } from "../manifest/contract.ts";
import { programPath } from "../core/template/command.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, isInside, join, resolve } from "../platform/path.ts";
import {
  CONFIG_FILE,
  isFileLike,
  POLICIES_DIR,
  SCOPE_FILE,
  upwardFrom,
} from "../project/discover.ts";
import { realForm } from "../project/roots.ts";
import type { Project } from "../project/types.ts";
import type { Setting } from "../project/snapshot.ts";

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

/** The project's own programs, which a later call may run unconfined. */
function programsOf({ root, config }: Project, contracts: Iterable<Contract>): string[] {
  const named = [
    ...Array.from(contracts, ({ command }) => command && programPath(command)),
    ...Object.values(config.mcp?.servers ?? {}).map(({ exec }) => exec?.[0]),
    ...config.runtime?.path ?? [],
  ];
  return named.flatMap((path) => path?.includes("/") ? [resolve(root, path)] : []);
}

export function ruleFilesWithin(
  write: readonly string[],
  { source: { file } }: Contract,
  { project, policyFolder, neighbours }: Setting,
): RuleFiles {
  if (write.length === 0) return { readOnly: [], absent: [] };
  // A link can be replaced where it lies, and its target changed where that lies.
  const isWritable = (path: string): boolean =>
    [realForm(path), join(realForm(dirname(path)), basename(path))]
      .some((place) => write.some((root) => isInside(root, place)));
  const { key, trust_bundle } = project.config.signatures ?? {};
  const rules = [
    ...searchedFor(CONFIG_FILE, project.configFile, project.dir),
    ...searchedFor(SCOPE_FILE, project.scopeFile, project.dir),
    ...searchedFor(POLICIES_DIR, policyFolder?.dir, project.dir),
    ...[key, trust_bundle, file].filter((path) => path !== undefined),
  ].filter(isWritable);
  const programs = programsOf(project, neighbours).map(realForm)
    .filter((path) => !write.includes(path) && isWritable(path) && platform.files.stat(path));
  // The folder of manifests too, unless it is itself the root that was granted.
  const tools = realForm(project.dir);
  const guardsTools = file !== undefined && isWritable(tools) && !write.includes(tools);
  return {
    readOnly: [...guardsTools ? [tools] : [], ...rules.filter(isFileLike), ...programs],
    absent: rules.filter((path) =>
      !isFileLike(path) && !(guardsTools && isInside(tools, realForm(path)))
    ),
  };
}
