/** Finding a program without the caller's PATH. */
import { own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted, visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { join, resolve } from "../platform/path.ts";
import type { ProgramPlaces } from "./launch.ts";

const FIXED_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** Where each name was last found, since a failed `stat` is slow. */
const lastFound = new Map<string, string>();

/** The PATH of every tool. The operator's folders come last, so they shadow no system program. */
export function searchPath(extraPath: readonly string[]): string {
  return [...FIXED_PATH, ...extraPath].join(":");
}

function inspect(path: string): "runnable" | "unrunnable" | "missing" {
  try {
    const info = platform.files.stat(path);
    if (!info) return "missing";
    return info.kind === "file" && ((info.mode ?? 0o111) & 0o111) !== 0 ? "runnable" : "unrunnable";
  } catch {
    return "missing";
  }
}

function candidates(name: string, places: ProgramPlaces): string[] {
  const named = own(places.programs, name);
  if (named !== undefined) return [named];
  if (name.includes("/")) return [resolve(places.projectRoot, name)];
  return [...FIXED_PATH, ...places.extraPath].map((folder) => join(folder, name));
}

/**
 * The absolute path of a program. A file that the operator names is the only one tried, and a name
 * with a slash is found from the project root.
 */
export function findProgram(name: string, places: ProgramPlaces): string | undefined {
  const key = [name, own(places.programs, name), places.projectRoot, ...places.extraPath].join(
    "\0",
  );
  const known = lastFound.get(key);
  if (known && inspect(known) === "runnable") return known;
  const found = candidates(name, places).find((path) => inspect(path) === "runnable");
  if (found) lastFound.set(key, found);
  return found;
}

/** A program that applies a guard, which only the fixed PATH may supply. */
export function findSystemProgram(name: string): string | undefined {
  return findProgram(name, { projectRoot: "/", extraPath: [] });
}

/** Like {@link findProgram}, but refuses with `program_not_found`. */
export function resolveProgram(name: string, places: ProgramPlaces): string {
  const found = findProgram(name, places);
  if (found) return found;
  const tried = candidates(name, places);
  const unrunnable = tried.find((path) => inspect(path) === "unrunnable");
  const reason = unrunnable
    ? `${visible(unrunnable)} is not an executable file; check its mode (chmod +x)`
    : own(places.programs, name) !== undefined
    ? `${visible(tried[0]!)} does not exist; correct it under [runtime.programs] in toolclad.toml`
    : name.includes("/")
    ? `${visible(tried[0]!)} does not exist`
    : `it is not on the PATH ${visible(searchPath(places.extraPath))}; ` +
      "install it, or add its folder to [runtime] path in toolclad.toml";
  throw new ToolCladError("program_not_found", `cannot resolve command ${quoted(name)}: ${reason}`);
}
