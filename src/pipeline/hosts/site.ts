/** What stands in for this machine's roots, folders and guards while a call is checked for a host. */
import type { Planning } from "../../backends/backend.ts";
import { rootEntry } from "../../core/args/roots.ts";
import type { ArgSpec } from "../../core/args/spec.ts";
import { mapValues, own, type Table } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { HostDisk } from "../../hosts/disk.ts";
import type { Host, HostGrant } from "../../hosts/inventory.ts";
import { outputDirOf, scratchOf } from "../../hosts/scratch.ts";
import type { Operation } from "../../manifest/contract.ts";
import { basename } from "../../platform/path.ts";
import { DEFAULT_ROOT, type Denials, locatePath, rootPath } from "../../project/roots.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Site } from "../context.ts";

export function unboundOn({ name }: Host, root: string): ToolCladError {
  const fix = `add roots = { ${root} = "/DIR" } to that host or one of its groups in toolclad.toml`;
  return new ToolCladError("unbound_root", `the root '${root}' is not bound on '${name}': ${fix}`);
}

export class HostSite implements Site {
  readonly grant: HostGrant;
  readonly parent: string;
  readonly disk = new HostDisk();
  readonly #operation: Operation;
  readonly #snapshot: Snapshot;
  readonly #roots: Table<string>;
  readonly #deny: Denials;

  constructor(grant: HostGrant, parent: string, operation: Operation, snapshot: Snapshot) {
    [this.grant, this.parent, this.#operation, this.#snapshot] = [
      grant,
      parent,
      operation,
      snapshot,
    ];
    const roots = mapValues(grant.host.roots, rootEntry);
    this.#roots = mapValues(roots, ({ path }) => path);
    // What the operator denies in a root of this name here is denied in it there too.
    const denied = mapValues(
      roots,
      ({ deny }, name) => [...deny, ...own(snapshot.deny, name) ?? []],
    );
    this.#deny = Object.fromEntries(Object.entries(denied).filter(([, globs]) => globs.length > 0));
  }

  #requireBound(name: string): void {
    if (own(this.#roots, name) === undefined) throw unboundOn(this.grant.host, name);
  }

  readonly root = (name: string): string => {
    this.#requireBound(name);
    return rootPath(this.#roots, name, this.disk);
  };

  readonly locate = (path: string, spec: ArgSpec): string => {
    const { root, kind } = spec.definition;
    const hasDefault = [this.#roots, this.#snapshot.roots].some((roots) =>
      own(roots, DEFAULT_ROOT)
    );
    if (root !== undefined || kind || hasDefault) this.#requireBound(root ?? DEFAULT_ROOT);
    else if (spec.type === "credential_file") {
      const why = `${quoted(spec.name)} names a file on this machine, which a host cannot read`;
      throw new ToolCladError("guard_unavailable", `${why}; give the argument a root`);
    }
    try {
      return locatePath(path, spec, this.#roots, [], this.#deny, this.disk);
    } catch (thrown) {
      // A guess decides nothing: the call is checked again once the host has answered.
      if (thrown instanceof Rejection && this.disk.guessed) return path;
      throw thrown;
    }
  };

  plan(here: Planning): ReturnType<Site["plan"]> {
    const { backend, spec, tool: { limits }, contract: { floors } } = this.#operation;
    const { root: projectRoot, config } = this.#snapshot.project;
    const extraPath = config.runtime?.path ?? [];
    const dir = outputDirOf(here.scanId);
    const request = backend.plan(spec, {
      ...here,
      evidenceRoot: scratchOf(here.scanId),
      outputPath: { ...here.outputPath, dir, file: `${dir}/${basename(here.outputPath.file)}` },
      root: this.root,
      launch: (argv, env, cwd) => ({ argv, env, cwd, projectRoot, extraPath, limits, floors }),
    });
    const writesOutput = request.outputDir !== undefined;
    return {
      // Nothing writes in this machine's output folder but toolclad.
      request: { ...request, outputDir: undefined, unmadeOutputDir: undefined },
      remote: { ...this.grant, parent: this.parent, places: this.disk.places, writesOutput },
    };
  }
}
