import fs from "node:fs";
import { dirname } from "node:path";
import { plainBytes, readUpTo, writeAll } from "./bytes.ts";
import {
  failedWith,
  type FileInfo,
  type FileKind,
  type Files,
  type OpenFile,
} from "./interface.ts";
import { attempt, attemptAsync, translate } from "./node_errors.ts";

function kindOf(entry: fs.Stats | fs.Dirent): FileKind {
  if (entry.isFile()) return "file";
  return entry.isDirectory() ? "dir" : entry.isSymbolicLink() ? "symlink" : "other";
}

function describe(stats: fs.Stats): FileInfo {
  const posix = process.platform !== "win32";
  return {
    kind: kindOf(stats),
    size: stats.size,
    mode: posix ? stats.mode & 0o7777 : undefined,
    uid: posix ? stats.uid : undefined,
    inode: posix ? stats.ino : undefined,
    modifiedMs: Math.floor(stats.mtimeMs),
  };
}

function look(path: string, stat: typeof fs.statSync): FileInfo | undefined {
  try {
    const stats = stat(path, { throwIfNoEntry: false });
    return stats && describe(stats);
  } catch (thrown) {
    const error = translate(thrown, path);
    if (failedWith(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

function open(path: string, access: "read" | "append"): OpenFile {
  const fd = attempt(path, () => fs.openSync(path, access === "append" ? "a+" : "r", 0o600));
  const sync = (): Promise<void> =>
    new Promise((resolve, reject) => fs.fsync(fd, (error) => error ? reject(error) : resolve()));
  return {
    info: () => attempt(path, () => describe(fs.fstatSync(fd))),
    read: (position, length) =>
      attempt(
        path,
        () =>
          readUpTo(length, (into, done) => fs.readSync(fd, into, 0, into.length, position + done)),
      ),
    append: (bytes) => attempt(path, () => writeAll(bytes, (rest) => fs.writeSync(fd, rest))),
    truncate: (size) => attempt(path, () => fs.ftruncateSync(fd, size)),
    sync: () => attemptAsync(path, sync),
    close: () => attempt(path, () => fs.closeSync(fd)),
  };
}

/** Node's `recursive` retries for ever where a parent exists and mkdir says ENOENT, as in /proc. */
function makeDirs(path: string, mode: number, parentMade = false): void {
  try {
    fs.mkdirSync(path, { mode });
  } catch (thrown) {
    const { code } = thrown as { code?: string };
    if (code === "ENOENT" && !parentMade && dirname(path) !== path) {
      makeDirs(dirname(path), mode);
      makeDirs(path, mode, true);
    } else if (!fs.existsSync(path) || !fs.statSync(path).isDirectory()) throw thrown;
  }
}

export const files: Files = {
  stat: (path) => look(path, fs.statSync),
  lstat: (path) => look(path, fs.lstatSync),
  realPath: (path) => attempt(path, () => fs.realpathSync.native(path)),
  readLink: (path) => attempt(path, () => fs.readlinkSync(path)),
  read: (path) => attempt(path, () => plainBytes(fs.readFileSync(path))),
  readAsync: (path) => attemptAsync(path, async () => plainBytes(await fs.promises.readFile(path))),
  list: (dir) =>
    attempt(dir, () =>
      fs.readdirSync(dir, { withFileTypes: true })
        .map((entry) => ({ name: entry.name, kind: kindOf(entry) }))
        .sort((a, b) => a.name < b.name ? -1 : 1)),
  makeDir: (path, { recursive = false, mode = 0o700 } = {}) =>
    attempt(path, () => recursive ? makeDirs(path, mode) : void fs.mkdirSync(path, { mode })),
  create: (path, data, mode = 0o600) =>
    attempt(path, () => fs.writeFileSync(path, data, { flag: "wx", mode })),
  createAsync: (path, data, mode = 0o600) =>
    attemptAsync(path, () => fs.promises.writeFile(path, data, { flag: "wx", mode })),
  open,
  rename: (from, to) => attempt(from, () => fs.renameSync(from, to)),
  chmod: (path, mode) => attempt(path, () => fs.chmodSync(path, mode)),
  remove: (path) =>
    attempt(
      path,
      () => fs.lstatSync(path).isDirectory() ? fs.rmdirSync(path) : fs.unlinkSync(path),
    ),
  async removeTree(path) {
    if (!files.lstat(path)) return;
    await attemptAsync(path, () => fs.promises.rm(path, { recursive: true, force: true }));
  },
};
