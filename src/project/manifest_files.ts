/** Finds the manifests in a folder and beneath it. */
import type { CustomTypes } from "../core/args/keys.ts";
import { ToolCladError } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { basename, dirname, join, resolve } from "../platform/path.ts";
import {
  CONFIG_FILE,
  discoverProject,
  holdsPolicies,
  isFileLike,
  POLICIES_DIR,
  readConfig,
  SCOPE_FILE,
  upwardFrom,
} from "./discover.ts";
import type { Project } from "./types.ts";

export const MANIFEST_SUFFIX = ".clad.toml";

/** A manifest with the types that it may use, or a file or folder with what keeps it from loading. */
export type ManifestFile =
  & { readonly file: string }
  & ({ readonly types: CustomTypes | undefined } | { readonly error: ToolCladError });

type Inherited = { readonly types: CustomTypes | undefined } | { readonly error: ToolCladError };

/** `dir` itself, or its `tools/` if it is a project's folder. */
export function toolsFolder(dir: string): string {
  const folder = resolve(platform.cwd(), dir);
  if (platform.files.stat(folder)?.kind !== "dir") {
    const fix = "name the folder of manifests, or run toolclad init to make one";
    throw new ToolCladError("not_found", `there is no tools folder at ${visible(folder)}: ${fix}`);
  }
  const inner = join(folder, "tools");
  const isProject = basename(folder) !== "tools" && platform.files.stat(inner)?.kind === "dir" &&
    !platform.files.list(folder).some(({ name }) => name.endsWith(MANIFEST_SUFFIX));
  return isProject ? inner : folder;
}

/** A vendor's folder may bring types, and nothing that would replace the operator's rules. */
function enter(dir: string, above: Inherited): Inherited {
  if ("error" in above) return above;
  const refuse = (path: string, rule: string): never => {
    const message = `${
      visible(path)
    } lies beneath the tools folder, ${rule}; move it to the project's root`;
    throw new ToolCladError("invalid_config", message);
  };
  try {
    const [scope, policies, file] = [SCOPE_FILE, POLICIES_DIR, CONFIG_FILE].map((name) =>
      join(dir, name)
    );
    if (isFileLike(scope!)) refuse(scope!, "where a scope file is not allowed");
    if (holdsPolicies(policies!)) refuse(policies!, "where policies are not allowed");
    if (!isFileLike(file!)) return above;
    const { types, version: _, ...rest } = readConfig({ file: file!, walked: true });
    if (Object.keys(rest).length > 0) refuse(file!, "where it may hold only [types]");
    return { types: { ...above.types, ...types } };
  } catch (thrown) {
    return { error: asRefusal(thrown) };
  }
}

function isProjectTools(dir: string): boolean {
  const beside = (name: string): string => join(dirname(dir), name);
  return basename(dir) === "tools" &&
    ([CONFIG_FILE, SCOPE_FILE].map(beside).some(isFileLike) || holdsPolicies(beside(POLICIES_DIR)));
}

/** The project and types of one manifest's folder: beneath a project's `tools/`, as a toolbox has them. */
export function projectOfFolder(dir: string): { project: Project; types: CustomTypes | undefined } {
  const folders = upwardFrom(dir);
  const top = Math.max(0, folders.findLastIndex(isProjectTools));
  const project = discoverProject(folders[top]!);
  const inherited = folders.slice(0, top)
    .reduceRight<Inherited>((above, folder) => enter(folder, above), {
      types: project.config.types,
    });
  if ("error" in inherited) throw inherited.error;
  return { project, types: inherited.types };
}

/** Hidden entries, which editors leave behind, and `node_modules` are passed over. */
export function findManifests(top: string, types: CustomTypes | undefined): ManifestFile[] {
  const found: ManifestFile[] = [];
  const visited = new Set<string>();
  const walk = (dir: string, inherited: Inherited): void => {
    const real = platform.files.realPath(dir);
    if (visited.has(real)) return;
    visited.add(real);
    for (
      const { name, kind } of platform.files.list(dir)
    ) {
      if (name.startsWith(".") || name === "node_modules") continue;
      const file = join(dir, name);
      try {
        if (name.endsWith(MANIFEST_SUFFIX)) found.push({ file, ...inherited });
        else if (
          kind === "dir" || (kind === "symlink" && platform.files.stat(file)?.kind === "dir")
        ) {
          walk(file, enter(file, inherited));
        }
      } catch (thrown) {
        found.push({ file, error: asRefusal(thrown) });
      }
    }
  };
  walk(top, { types });
  return found;
}
