/** What one confined program sees of the host's files. */
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { failedWith } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { dirname, isInside } from "../../platform/path.ts";
import type { Confinement } from "./confinement.ts";
import { FIRST_DESCRIPTOR } from "./descriptors.ts";
import { type Access, Mounts } from "./mounts.ts";
import { holdPlaceholder, placeholderState } from "./placeholders.ts";
import { privatePaths, systemPaths } from "./system.ts";
import { type Trace, trace } from "./trace.ts";

/** What a call needs besides its confinement. */
export interface Needs {
  readonly program: string;
  readonly extraPath: readonly string[];
  /** Its scratch folder and then its output folders, which may lie inside a hidden folder. */
  readonly own: readonly string[];
}

export interface Layout {
  readonly args: string[];
  /** Undoes what was put on the host. Call it once the sandbox is gone. */
  release(): void;
}

function refusal(reason: string): ToolCladError {
  return new ToolCladError("guard_unavailable", `cannot confine the tool: ${visible(reason)}`);
}

function show(mounts: Mounts, path: string, access: Access): void {
  const found = trace(path);
  if (found?.kind) mounts.set(found.path, access, found.links);
}

/** A root was real when the call was planned. A link there now could lead anywhere. */
function showRoot(mounts: Mounts, path: string, access: Access): void {
  const found = trace(path);
  if (!found?.kind || found.links.length > 0) {
    throw refusal(`the root ${path} is gone, out of this user's reach, or replaced by a link`);
  }
  mounts.set(found.path, access);
}

function mask(mounts: Mounts, { path, kind }: Trace): void {
  mounts.set(path, kind === "dir" || kind === undefined ? "hidden_dir" : "hidden_file");
}

/** Masks a path in a writable root, where the tool could also create it. */
function maskWritable(mounts: Mounts, found: Trace, releases: (() => void)[]): void {
  const parent = dirname(found.path);
  const joinsParent = !found.kind && mounts.inherited(parent) === "write" &&
    placeholderState(parent) === "held";
  const place = joinsParent ? { ...found, path: parent } : found;
  try {
    if (!place.kind || (place.kind === "dir" && placeholderState(place.path) !== "real")) {
      releases.push(holdPlaceholder(place.path));
    }
  } catch (thrown) {
    // What toolclad may not create, the tool may not either, unless it can change the mode.
    const denied = failedWith(thrown, "EROFS") ||
      (failedWith(thrown, "EACCES") && platform.files.stat(parent)?.uid !== platform.uid());
    if (!denied && !place.kind) throw thrown;
    if (!place.kind) return;
  }
  mask(mounts, place);
}

/** Nothing can be mounted over a link, so one in a writable root cannot be protected. */
function refuseReplaceableLink(mounts: Mounts, { links }: Trace): void {
  const link = links.find(({ path }) => mounts.accessTo(path) === "write");
  if (!link) return;
  throw refusal(
    `it could replace the link ${link.path}, which leads to a protected file; ` +
      "put the file itself there, or choose a narrower writable root",
  );
}

function hide(mounts: Mounts, found: Trace, granted: string[], releases: (() => void)[]): void {
  const exposed = granted.find((path) => isInside(found.path, path));
  if (exposed) throw refusal(`${exposed} lies in ${found.path}, which no tool may see`);
  refuseReplaceableLink(mounts, found);
  if (mounts.accessTo(found.path) === "write") maskWritable(mounts, found, releases);
  else if (found.kind && mounts.shows(found.path)) mask(mounts, found);
}

/** Where the host's /etc is in sight, its file may be a link, and the link's end is replaced. */
function supply(mounts: Mounts, path: string, descriptor: number): void {
  const found = mounts.shows(path) ? trace(path) : { path, kind: undefined };
  if (found && (found.kind || !mounts.shows(found.path))) mounts.supply(found.path, descriptor);
}

/**
 * Lays out the sandbox's file system. Refuses if something cannot be shown or hidden. The files
 * named in `supplied` are read from descriptors, in that order.
 */
export function layOut(confinement: Confinement, needs: Needs, supplied: string[] = []): Layout {
  const mounts = new Mounts();
  const system = confinement.system.flatMap((path) => trace(path) ?? []).filter(({ kind }) => kind);
  for (const { path, links } of [...systemPaths(needs.program, confinement), ...system]) {
    mounts.set(path, "read", links);
  }
  for (const path of [...needs.extraPath, needs.program]) show(mounts, path, "read");
  for (const path of confinement.read) showRoot(mounts, path, "read");
  for (const path of confinement.write) showRoot(mounts, path, "write");
  for (const found of system) refuseReplaceableLink(mounts, found);

  const granted = [...confinement.read, ...confinement.write, ...system.map(({ path }) => path)];
  for (const found of privatePaths(granted)) {
    if (mounts.shows(found.path) && !granted.includes(found.path)) mask(mounts, found);
  }
  const releases: (() => void)[] = [];
  const release = (): void => releases.splice(0).forEach((undo) => undo());
  try {
    // Outer paths go first, so that nothing is done for a path inside a hidden one.
    for (const path of [...confinement.hide].sort((a, b) => a.length - b.length)) {
      const found = trace(path);
      if (found) hide(mounts, found, granted, releases);
    }
    for (const path of needs.own) show(mounts, path, "write");
    supplied.forEach((path, at) => supply(mounts, path, FIRST_DESCRIPTOR + at));
    return { args: mounts.toArguments(), release };
  } catch (thrown) {
    release();
    throw thrown;
  }
}
