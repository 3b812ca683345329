/** The manifests at a path that `sign` or `verify` was given. */
import { lazy } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { compileManifest } from "../manifest/compile.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { dirname } from "../platform/path.ts";
import { readSource } from "../project/files.ts";
import { findManifests, MANIFEST_SUFFIX, projectOfFolder } from "../project/manifest_files.ts";
import type { Subject } from "./coverage.ts";

export function isFolder(path: string): boolean {
  const kind = platform.files.stat(path)?.kind;
  if (kind === undefined) throw new ToolCladError("not_found", `${visible(path)} does not exist`);
  if (kind === "dir" || path.endsWith(MANIFEST_SUFFIX)) return kind === "dir";
  throw new ToolCladError("usage", `${visible(path)} is not a *${MANIFEST_SUFFIX} or a folder`);
}

/** Each has the custom types and the root that loading it from `path` would give it. */
export function subjectsAt(path: string): Subject[] {
  const folder = isFolder(path);
  const { project: { root }, types } = projectOfFolder(folder ? path : dirname(path));
  return (folder ? findManifests(path, types) : [{ file: path, types }]).map((found) => {
    if ("error" in found) throw found.error;
    const source = readSource(found.file, "invalid_manifest");
    const options = { ...source, customTypes: found.types, allowUnknownKeys: true };
    return { source, root, contract: lazy(() => compileManifest(source.text, options)) };
  });
}

export function noManifests(folder: string): ToolCladError {
  const message = `there is no *${MANIFEST_SUFFIX} in ${visible(folder)} or beneath it`;
  return new ToolCladError("not_found", message);
}
