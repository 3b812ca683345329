/** The operator's files and the manifests, read together. A reload makes a new one. */
import { rootEntry } from "../core/args/roots.ts";
import type { Surroundings } from "../core/args/validate.ts";
import { mapValues, type Table } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import type { Resolver } from "../core/net/destination.ts";
import { type Contract, type Operation, programsIn } from "../manifest/contract.ts";
import { platform } from "../platform/mod.ts";
import { dirname, join, resolve } from "../platform/path.ts";
import type { ProgramPlaces } from "../process/launch.ts";
import { CONFIG_FILE, POLICIES_DIR, SCOPE_FILE } from "./discover.ts";
import type { LoadFailure, LoadOptions, OperatorOptions } from "./options.ts";
import { type Denials, locatePath } from "./roots.ts";
import type { Project } from "./types.ts";

export interface SnapshotOptions extends OperatorOptions, LoadOptions {
  /** More files of secrets, which no tool may be given or see. */
  readonly secretFiles?: readonly string[] | undefined;
}

/** A manifest that loaded. */
export interface LoadedManifest {
  readonly contract: Contract;
  readonly warnings: readonly Problem[];
  /** The custom types that it was compiled with, as JSON. */
  readonly types?: string;
}

export interface Snapshot extends Surroundings {
  readonly project: Project;
  readonly options: SnapshotOptions;
  readonly roots: Table<string>;
  readonly deny: Denials;
  readonly sandbox: boolean;
  readonly ledger: boolean;
  readonly resolver: Resolver;
  readonly policyFolder: Project["policies"];
  /** The tools folder's manifests by file. None for a tool that was named by its own file. */
  readonly manifests: ReadonlyMap<string, LoadedManifest>;
  /** What can be called in them, sorted by name. */
  readonly operations: ReadonlyMap<string, Operation>;
  readonly failures: readonly LoadFailure[];
  secretFiles(): string[];
}

const NONE = new Map<string, never>();

/** A project under the operator's options. `before` is the snapshot that this one follows. */
export function snapshotOf(
  project: Project,
  options: SnapshotOptions,
  before?: Snapshot,
): Snapshot {
  const absolute = (path: string): string => resolve(platform.cwd(), path);
  const { config } = project;
  const bound = mapValues(config.roots ?? {}, rootEntry);
  const roots = {
    ...mapValues(bound, ({ path }) => path),
    ...mapValues(options.roots ?? {}, absolute),
  };
  // A root that a flag binds anew keeps its globs.
  const deny = Object.fromEntries(
    Object.entries(bound).flatMap(([name, { deny }]) => deny.length > 0 ? [[name, deny]] : []),
  );
  const secretFiles = (): string[] =>
    [
      project.secretsFile,
      config.evidence?.signing_key,
      ...Object.values(config.http?.hosts ?? {}).map(({ client_key }) => client_key),
      ...options.secretFiles?.map(absolute) ?? [],
    ]
      .filter((file) => file !== undefined);
  // Once there were policies, an emptied folder denies rather than lifting them.
  const earlier = before?.policyFolder?.dir;
  const named = options.policies ??
    (earlier && earlier !== project.policies?.dir ? earlier : undefined);
  return Object.freeze<Snapshot>({
    project,
    options,
    roots,
    deny,
    sandbox: Boolean(options.sandbox) || config.runtime?.sandbox === "required",
    ledger: Boolean(options.ledger),
    resolver: options.resolver ?? ((host) => platform.resolveHost(host)),
    policyFolder: named === undefined ? project.policies : { dir: absolute(named), walked: false },
    manifests: NONE,
    operations: NONE,
    failures: [],
    secretFiles,
    scope: () => project.scope(),
    locate: (path, spec) => locatePath(path, spec, roots, secretFiles(), deny),
  });
}

export function withManifests(
  snapshot: Snapshot,
  manifests: Snapshot["manifests"],
  failures: Snapshot["failures"],
): Snapshot {
  const all = [...manifests.values()].flatMap(({ contract }) => contract.operations)
    .sort((a, b) => a.name < b.name ? -1 : 1);
  const operations = new Map(all.map((operation) => [operation.name, operation]));
  return Object.freeze({ ...snapshot, manifests, operations, failures });
}

export function programPlaces({ root, config: { runtime } }: Project): ProgramPlaces {
  return { projectRoot: root, extraPath: runtime?.path ?? [], programs: runtime?.programs };
}

/** The files, besides manifests, whose change could change a call of these tools. Some may not exist. */
export function rulePaths(
  { project, policyFolder }: Snapshot,
  contracts: readonly Contract[],
): string[] {
  const { key, trust_bundle } = project.config.signatures ?? {};
  const expected = [dirname(project.dir), project.root]
    .flatMap((dir) => [CONFIG_FILE, SCOPE_FILE, POLICIES_DIR].map((name) => join(dir, name)));
  const executors = contracts.flatMap(programsIn).filter(({ form }) => form === "executor")
    .map(({ program }) => resolve(project.root, program));
  const found = [project.configFile, project.scopeFile, policyFolder?.dir, key, trust_bundle];
  return [...new Set([...found, ...expected, ...executors].filter((path) => path !== undefined))];
}
