/** The globs with which an operator keeps some of a root's files from every tool. */
import { compilePattern } from "../pattern.ts";

const WILDCARD = /\*\*\/|\*+|\?|\[!?[^\]/]+\]|[^\w/]/gu;

/** What is wrong with a glob, if anything. A glob that matched nothing would be a silent hole. */
export function globFault(glob: string): string | undefined {
  if (glob.startsWith("/")) return "write it relative to the root; ./NAME is NAME at the top only";
  if (/^!|[\\{}]/.test(glob)) {
    return "the wildcards are *, ?, ** and [abc]; list each glob by itself";
  }
  const parts = glob.replace(/^\.\//, "").replace(/\/$/, "").split("/");
  if (parts.some((part) => ["", ".", ".."].includes(part))) return "name something in the root";
  try {
    compilePattern(sourceOf(glob));
    return undefined;
  } catch {
    return "mend the list of characters between [ and ]";
  }
}

function wildcardSource(mark: string): string {
  if (mark === "**/") return "(?:.*/)?";
  if (mark[0] === "*") return mark.length > 1 ? ".*" : "[^/]*";
  if (mark === "?") return "[^/]";
  if (mark[0] === "[" && mark.length > 2) return mark.replace(/^\[[!^]/, "[^/");
  return `\\x{${mark.codePointAt(0)!.toString(16)}}`;
}

/** As in .gitignore, a glob with no slash matches at any depth, and a folder takes all beneath it. */
function sourceOf(glob: string): string {
  const anywhere = !glob.slice(0, -1).includes("/");
  const body = glob.normalize().replace(/^\.\//, "").replace(/\/(?:\*\*)?$/, "");
  // Some file systems ignore letter case.
  return `(?is)${anywhere ? "(?:.*/)?" : ""}${body.replace(WILDCARD, wildcardSource)}(?:/.*)?`;
}

/** Gives the first of the globs that denies a path, which is relative to the root. */
export function denier(globs: readonly string[]): (path: string) => string | undefined {
  const patterns = globs.map((glob) => compilePattern(sourceOf(glob)));
  return (path) => {
    const composed = path.normalize();
    return globs[patterns.findIndex((pattern) => pattern.matches(composed))];
  };
}

/** How many folders deep a match can lie. */
export function depthOf(globs: readonly string[]): number {
  const depth = (glob: string): number =>
    glob.slice(0, -1).includes("/") && !glob.replace(/\/\*\*$/, "").includes("**")
      ? glob.replace(/^\.\/|\/(?:\*\*)?$/g, "").split("/").length
      : Infinity;
  return Math.max(0, ...globs.map(depth));
}
