/**
 * Takes the place of `node:path` in the Deno bundle, since loading that module slows a cold run
 * (docs/reference/performance.md). Windows still uses it. No library would do: `@std/path` is not on npm,
 * `pathe` takes a backslash in a name for a separator, and `path-browserify` is no longer kept up.
 */
import { attempt } from "./deno_errors.ts";

interface Paths {
  readonly sep: string;
  basename(path: string, suffix?: string): string;
  dirname(path: string): string;
  isAbsolute(path: string): boolean;
  join(...paths: string[]): string;
  relative(from: string, to: string): string;
  resolve(...paths: string[]): string;
}

function segments(path: string): string[] {
  const kept: string[] = [];
  for (const name of path.split("/")) {
    if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (name === ".." ? path[0] !== "/" : name !== "" && name !== ".") kept.push(name);
  }
  return kept;
}

function withoutFinalSlashes(path: string): string {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return path.slice(0, end);
}

const posix: Paths = {
  sep: "/",
  basename(path, suffix = "") {
    const name = withoutFinalSlashes(path).split("/").at(-1)!;
    const ends = name.endsWith(suffix) && (name !== suffix || path === suffix);
    return ends ? name.slice(0, name.length - suffix.length) : name;
  },
  dirname(path) {
    const end = withoutFinalSlashes(path).lastIndexOf("/");
    if (end < 1) return path[0] === "/" ? "/" : ".";
    return path[0] === "/" && end === 1 ? "//" : path.slice(0, end);
  },
  isAbsolute: (path) => path[0] === "/",
  join(...paths) {
    const path = paths.filter(Boolean).join("/");
    const rest = segments(path).join("/");
    const joined = path[0] === "/" ? `/${rest}` : rest || ".";
    return path.endsWith("/") && joined !== "/" ? `${joined}/` : joined;
  },
  relative(from, to) {
    const [start, end] = [segments(posix.resolve(from)), segments(posix.resolve(to))];
    let shared = 0;
    while (shared < start.length && start[shared] === end[shared]) shared++;
    return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
  },
  resolve(...paths) {
    const root = paths.findLastIndex(posix.isAbsolute);
    const parts = root < 0 ? [attempt(".", () => Deno.cwd()), ...paths] : paths.slice(root);
    return `/${segments(parts.join("/")).join("/")}`;
  },
};

const paths: Paths = Deno.build.os === "windows" ? process.getBuiltinModule("node:path") : posix;

export const { basename, dirname, isAbsolute, join, relative, resolve, sep } = paths;
