/** SchemaPin's hashes of a file, and of a set of files. */
import { concatBytes, fromHex, utf8 } from "../core/encoding.ts";
import type { Problem } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import { join, relative, sep } from "../platform/path.ts";

export const FOLDER_SIGNATURE = ".schemapin.sig";

/** Hashes by path, with `/` between the parts of a path. */
export type FileHashes = ReadonlyMap<string, string>;

export function hashOf(data: Uint8Array | string): string {
  return `sha256:${platform.sha256(data)}`;
}

const digitsOf = (hash: string): string => hash.slice("sha256:".length);

/** The name under which a signature in `dir` lists `file`. */
export function entryName(dir: string, file: string): string {
  return relative(dir, file).split(sep).join("/");
}

export function fileHash(name: string, bytes: Uint8Array): string {
  return hashOf(concatBytes([utf8(name), bytes]));
}

export function rootHash(files: FileHashes): string {
  return hashOf([...files.keys()].sort().map((name) => digitsOf(files.get(name)!)).join(""));
}

/** What SchemaPin's own signature is made over. */
export function rootMessage(root: string): Uint8Array {
  return fromHex(digitsOf(root));
}

/** Hashes every file beneath `top`. `strays` are the entries that no signature can cover. */
export function hashFolder(top: string): { files: FileHashes; strays: Problem[] } {
  const files = new Map<string, string>();
  const strays: Problem[] = [];
  const walk = (dir: string): void => {
    for (
      const { name, kind } of platform.files.list(dir)
    ) {
      const file = join(dir, name);
      if (kind === "dir") walk(file);
      else if (kind !== "file") {
        const what = kind === "symlink" ? "a symbolic link" : "a special file";
        const help = "remove it, or put a regular file in its place";
        strays.push({ message: `a folder's signature cannot cover ${what}`, help, file });
      } else if (name !== FOLDER_SIGNATURE) {
        const entry = entryName(top, file);
        files.set(entry, fileHash(entry, platform.files.read(file)));
      }
    }
  };
  walk(top);
  return { files, strays };
}
