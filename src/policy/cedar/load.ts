import type { Snapshot } from "../../project/snapshot.ts";
import type { Project } from "../../project/types.ts";
import type { Policies } from "./types.ts";

const loaded = new WeakMap<Project, Map<string, Promise<Policies | undefined>>>();

/** The Cedar policies, read once for each project. Without any, Cedar is never loaded. */
export function policiesOf(
  { project, policyFolder }: Snapshot,
): Promise<Policies | undefined> | undefined {
  if (!policyFolder) return undefined;
  const byFolder = loaded.get(project) ?? new Map();
  loaded.set(project, byFolder);
  if (!byFolder.has(policyFolder.dir)) {
    const loading = import("./policies.ts").then(({ loadPolicies }) => loadPolicies(policyFolder));
    byFolder.set(policyFolder.dir, loading);
  }
  return byFolder.get(policyFolder.dir);
}
