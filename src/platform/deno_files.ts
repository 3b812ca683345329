import { readUpTo, toBytes, writeAll } from "./bytes.ts";
import { attempt, attemptAsync, translate } from "./deno_errors.ts";
import {
  failedWith,
  type FileInfo,
  type FileKind,
  type Files,
  type OpenFile,
} from "./interface.ts";
import { withoutStackTrace } from "./system_error.ts";

function kindOf(entry: Deno.FileInfo | Deno.DirEntry): FileKind {
  return entry.isFile ? "file" : entry.isDirectory ? "dir" : entry.isSymlink ? "symlink" : "other";
}

function describe(info: Deno.FileInfo): FileInfo {
  const posix = Deno.build.os !== "windows";
  return {
    kind: kindOf(info),
    size: info.size,
    mode: posix ? info.mode! & 0o7777 : undefined,
    uid: posix ? info.uid! : undefined,
    inode: posix ? info.ino! : undefined,
    modifiedMs: info.mtime?.getTime() ?? 0,
  };
}

function look(path: string, stat: (path: string) => Deno.FileInfo): FileInfo | undefined {
  try {
    return describe(withoutStackTrace(() => stat(path)));
  } catch (thrown) {
    if (thrown instanceof Deno.errors.NotFound) return undefined;
    const error = translate(thrown, path);
    if (failedWith(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

function open(path: string, access: "read" | "append"): OpenFile {
  const writing = access === "append" ? { append: true, create: true, mode: 0o600 } : {};
  const file = attempt(path, () => Deno.openSync(path, { read: true, ...writing }));
  return {
    info: () => attempt(path, () => describe(file.statSync())),
    read: (position, length) =>
      attempt(path, () => {
        file.seekSync(position, Deno.SeekMode.Start);
        return readUpTo(length, (into) => file.readSync(into));
      }),
    append: (bytes) => attempt(path, () => writeAll(bytes, (rest) => file.writeSync(rest))),
    truncate: (size) => attempt(path, () => file.truncateSync(size)),
    sync: () => attemptAsync(path, () => file.sync()),
    close: () => attempt(path, () => file.close()),
  };
}

// `Deno.writeFile` would apply its mode after the fact, and past the umask.
function openNew(path: string, mode: number): Deno.FsFile {
  return Deno.openSync(path, { write: true, createNew: true, mode });
}

export const files: Files = {
  stat: (path) => look(path, Deno.statSync),
  lstat: (path) => look(path, Deno.lstatSync),
  realPath: (path) => attempt(path, () => Deno.realPathSync(path)),
  readLink: (path) => attempt(path, () => Deno.readLinkSync(path)),
  read: (path) => attempt(path, () => Deno.readFileSync(path)),
  readAsync: (path) => attemptAsync(path, () => Deno.readFile(path)),
  list: (dir) =>
    attempt(
      dir,
      () =>
        Array.from(Deno.readDirSync(dir), (entry) => ({ name: entry.name, kind: kindOf(entry) }))
          .sort((a, b) => a.name < b.name ? -1 : 1),
    ),
  makeDir: (path, { recursive = false, mode = 0o700 } = {}) =>
    attempt(path, () => Deno.mkdirSync(path, { recursive, mode })),
  create: (path, data, mode = 0o600) =>
    attempt(path, () => {
      const file = openNew(path, mode);
      try {
        writeAll(toBytes(data), (rest) => file.writeSync(rest));
      } finally {
        file.close();
      }
    }),
  createAsync: (path, data, mode = 0o600) =>
    attemptAsync(path, async () => {
      const file = openNew(path, mode);
      try {
        for (let done = 0; done < data.length;) done += await file.write(data.subarray(done));
      } finally {
        file.close();
      }
    }),
  open,
  rename: (from, to) => attempt(from, () => Deno.renameSync(from, to)),
  chmod: (path, mode) => attempt(path, () => Deno.chmodSync(path, mode)),
  remove: (path) => attempt(path, () => Deno.removeSync(path)),
  async removeTree(path) {
    try {
      await attemptAsync(path, () => Deno.remove(path, { recursive: true }));
    } catch (thrown) {
      if (!failedWith(thrown, "ENOENT", "ENOTDIR")) throw thrown;
    }
  },
};
