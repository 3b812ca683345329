/**
 * A call's private folder on a host. Making and removing one costs more than all else that the
 * wrapper does, so one that its tool left empty is kept for the connection's next call.
 */
import { platform } from "../platform/mod.ts";
import { oneLine, words } from "./shell.ts";

/** A full /tmp must not keep a tool from saying what filled it. */
const BASES = ["/tmp", "/var/tmp", "/dev/shm"];

/** The folder of a call whose plan names files in it. */
export function scratchOf(id: string, base = "/tmp"): string {
  return `${base}/toolclad-${id}`;
}

export function outputDirOf(id: string): string {
  return `${scratchOf(id)}/out`;
}

/** `unused` is true if `$d` is the account's own, and holds nothing of any tool's. */
export const UNUSED = oneLine(`
  unused() {
    [ ! -L "$d" ] && [ -O "$d" ] && [ ! -L "$d/work" ] && [ -r "$d/work" ] && [ -w "$d/work" ] || return;
    for f in "$d"/work/* "$d"/work/.[!.]* "$d"/work/..?* "$d/stop"; do [ -e "$f" ] || [ -L "$f" ] && return 1; done;
    return 0;
  };
`);

/** Statements that set `d` to the folder of this name, or to nothing if it cannot be had. */
export function enterScratch(name: string): string {
  return `for d in ${words(BASES.map((base) => scratchOf(name, base)))}; do unused && break; ` +
    `[ -O "$d" ] && rm -rf "$d"; mkdir -m 700 "$d" "$d/work" && break; d=; done;`;
}

/** The names of one connection's folders. */
export class ScratchNames {
  readonly #prefix = platform.randomHex(12);
  readonly #free: string[] = [];

  /** For the connection's own shell, which removes them all when it ends. */
  get cleanUp(): string {
    return `trap 'rm -rf ${
      BASES.map((base) => scratchOf(`${this.#prefix}-*`, base)).join(" ")
    }' EXIT;`;
  }

  take(): string {
    return this.#free.pop() ?? `${this.#prefix}-${platform.randomHex(8)}`;
  }

  /** Only once nothing of the call that had it can still be running. */
  give(name: string): void {
    this.#free.push(name);
  }
}
