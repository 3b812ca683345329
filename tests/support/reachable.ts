/**
 * The clone, Deno and Node may lie in a folder that only root can enter. Another user is then given
 * copies in a temporary folder, so that no mode outside the tests' own folders has to change.
 */
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { REPO } from "./project.ts";

/** Not needed to run toolclad. These are large, and Deno's lock files come and go. */
const LEFT_OUT =
  /^(?:\.git|dist|node_modules\/\.deno\/(?:\.|@octokit|@esbuild|@deno|deno@|typescript@).*)$/;

const copies = new Map<string, string>();

const othersMay = (path: string, bits: number) => (Deno.statSync(path).mode! & bits) === bits;

function isOpen(file: string) {
  for (let dir = dirname(file); othersMay(dir, 0o1); dir = dirname(dir)) {
    if (dir === "/") return othersMay(file, 0o4);
  }
  return false;
}

function copyFile(from: string, to: string) {
  const executable = (Deno.statSync(from).mode! & 0o100) !== 0;
  try {
    // A hard link shares its mode with the original, so that mode must do as it is.
    if (othersMay(from, executable ? 0o5 : 0o4)) return Deno.linkSync(from, to);
  } catch { /* It is on another file system. */ }
  Deno.copyFileSync(from, to);
  Deno.chmodSync(to, executable ? 0o755 : 0o644);
}

function copyTree(from: string, to: string) {
  Deno.mkdirSync(to);
  Deno.chmodSync(to, 0o755);
  for (const entry of Deno.readDirSync(from)) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (LEFT_OUT.test(relative(REPO, source))) continue;
    if (entry.isSymlink) Deno.symlinkSync(Deno.readLinkSync(source), target);
    else if (entry.isDirectory) copyTree(source, target);
    else if (entry.isFile) copyFile(source, target);
  }
}

/** Made once for each test file, and removed when that file's tests end. */
function copyOf(path: string, copy: (from: string, to: string) => void) {
  if (!copies.has(path)) {
    const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolclad-open-" }));
    addEventListener("unload", () => Deno.removeSync(dir, { recursive: true }));
    Deno.chmodSync(dir, 0o755);
    copy(path, join(dir, basename(path)));
    copies.set(path, join(dir, basename(path)));
  }
  return copies.get(path)!;
}

/** Where any user can read a path of the clone. Other text is returned as it is. */
export function reachableInRepo(path: string) {
  if (!isAbsolute(path) || relative(REPO, path).split("/")[0] === "..") return path;
  // Even in an open clone, a package may have installed files that only their owner can read.
  return join(copyOf(REPO, copyTree), relative(REPO, path));
}

/** Where any user can run a program that is a single file. */
export function reachableProgram(path: string) {
  if (!isAbsolute(path)) return path;
  const real = Deno.realPathSync(path);
  if (!isOpen(real)) return copyOf(real, copyFile);
  return isOpen(path) ? path : real;
}
