/** A sandbox's file system, as a table of mounts in which the deepest path wins. */
import { dirname } from "../../platform/path.ts";
import type { Link } from "./trace.ts";

/** `fresh` is the sandbox's own /proc, /dev or /tmp. */
export type Access = "read" | "write" | "hidden_dir" | "hidden_file" | "fresh";

const FRESH: Record<string, string> = { "/proc": "--proc", "/dev": "--dev", "/tmp": "--tmpfs" };

export class Mounts {
  readonly #table = new Map<string, Access>(Object.keys(FRESH).map((path) => [path, "fresh"]));
  readonly #links = new Map<string, string>();
  readonly #supplied = new Map<string, number>();

  /** A later entry for the same path replaces an earlier one. */
  set(path: string, access: Access, links: readonly Link[] = []): void {
    this.#table.set(path, access);
    for (const link of links) this.#links.set(link.path, link.target);
  }

  /** Puts what a descriptor holds at this path, read-only. */
  supply(path: string, descriptor: number): void {
    this.#supplied.set(path, descriptor);
  }

  /** The access that a path gets from the nearest mount above it. */
  inherited(path: string): Access | undefined {
    while (path !== "/") {
      path = path.slice(0, path.lastIndexOf("/") || 1);
      const access = this.#table.get(path);
      if (access) return access;
    }
    return undefined;
  }

  accessTo(path: string): Access | undefined {
    return this.#table.get(path) ?? this.inherited(path);
  }

  /** Whether the host's own file is what the sandbox has at this path. */
  shows(path: string): boolean {
    const access = this.accessTo(path);
    return access === "read" || access === "write";
  }

  /**
   * Makes a mount of each writable folder on the way to a protected path. A mount cannot be
   * renamed, so the tool cannot move the path aside and put its own in that place.
   */
  #pinParents(): void {
    for (const [path, access] of [...this.#table]) {
      if (access === "fresh") continue;
      for (let dir = dirname(path); dir !== "/"; dir = dirname(dir)) {
        if (!this.#table.has(dir) && this.inherited(dir) === "write") this.#table.set(dir, "write");
      }
    }
  }

  /** The table as bubblewrap's arguments. */
  toArguments(): string[] {
    this.#pinParents();
    const args: string[] = [];
    // Empty folders turn read-only last, once everything inside them has been mounted.
    const last = this.#table.has("/") ? [] : ["--remount-ro", "/"];
    for (const [path, access] of [...this.#table].sort(([a], [b]) => a.length - b.length)) {
      if (access === "fresh") args.push(FRESH[path]!, path);
      else if (access === "write") args.push("--bind", path, path);
      else if (access === "hidden_file") args.push("--ro-bind", "/dev/null", path);
      else if (access === "hidden_dir") {
        args.push("--tmpfs", path);
        last.push("--remount-ro", path);
      } else if (this.inherited(path) !== "read") args.push("--ro-bind-try", path, path);
    }
    for (const [path, target] of this.#links) {
      if (!this.shows(path)) args.push("--symlink", target, path);
    }
    for (const [path, descriptor] of this.#supplied) {
      // A copy is cheaper than a mount, and will do where there is nothing to cover.
      args.push(this.accessTo(path) ? "--ro-bind-data" : "--file", `${descriptor}`, path);
    }
    return [...args, ...last];
  }
}
