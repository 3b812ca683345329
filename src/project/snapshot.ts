import type { Surroundings } from "../core/args/validate.ts";
import type { Resolver } from "../core/call.ts";
import { mapValues, type Table } from "../core/data.ts";
import type { Contract } from "../manifest/contract.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import type { Policies } from "../policy/cedar/policies.ts";
import type { OperatorOptions } from "../toolbox/types.ts";
import { locatePath } from "./roots.ts";
import type { Project } from "./types.ts";

/** The operator's options, with those that only toolclad's own commands set. */
export interface SettingOptions extends OperatorOptions {
  /** More files of secrets, which no tool may be given or see. */
  readonly secretFiles?: readonly string[] | undefined;
}

/** Everything that the operator grants or demands: the project's files, under flags and options. */
export interface Setting extends Surroundings {
  readonly project: Project;
  readonly roots: Table<string>;
  readonly sandbox: boolean;
  readonly ledger: boolean;
  readonly resolver: Resolver;
  readonly policyFolder: Project["policies"];
  /** The tools of the same folder, where a whole folder was loaded. */
  readonly neighbours: readonly Contract[];
  secret(name: string): string;
  secretFiles(): string[];
}

export function settingOf(project: Project, options: SettingOptions): Setting {
  const absolute = (path: string): string => resolve(platform.cwd(), path);
  const { config } = project;
  const roots = { ...config.roots, ...mapValues(options.roots ?? {}, absolute) };
  const secretFiles = (): string[] =>
    [project.secretsFile, config.evidence?.signing_key, ...options.secretFiles?.map(absolute) ?? []]
      .filter((file) => file !== undefined);
  return {
    project,
    roots,
    sandbox: Boolean(options.sandbox) || config.runtime?.sandbox === "required",
    ledger: Boolean(options.ledger),
    resolver: options.resolver ?? ((host) => platform.resolveHost(host)),
    policyFolder: options.policies === undefined
      ? project.policies
      : { dir: absolute(options.policies), walked: false },
    neighbours: [],
    secret: project.secret,
    secretFiles,
    scope: () => project.scope(),
    locate: (path, spec) => locatePath(path, spec, roots, secretFiles()),
  };
}

const loadedPolicies = new WeakMap<Project, Map<string, Promise<Policies | undefined>>>();

/** The Cedar policies, read once for each project. Without any, Cedar is never loaded. */
export function policiesOf(
  { project, policyFolder }: Setting,
): Promise<Policies | undefined> | undefined {
  if (!policyFolder) return undefined;
  const byFolder = loadedPolicies.get(project) ?? new Map();
  loadedPolicies.set(project, byFolder);
  if (!byFolder.has(policyFolder.dir)) {
    byFolder.set(
      policyFolder.dir,
      import("../policy/cedar/policies.ts").then(({ loadPolicies }) => loadPolicies(policyFolder)),
    );
  }
  return byFolder.get(policyFolder.dir);
}
