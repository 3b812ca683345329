import { homedir } from "node:os";
import { join } from "node:path";
import { fail, succeeds } from "./repo.ts";

/** The newest Deno known to serve as its own base runtime, which `deno compile` otherwise downloads. */
export const OLD_VERSION = "1.41.0";

/** There, `FsFile.sync`, `Deno.createHttpClient`, UDP and `Deno.dlopen` are behind flags. */
export const OLD_FLAGS = ["--unstable-fs", "--unstable-http", "--unstable-net", "--unstable-ffi"];

const CACHE = join(
  Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"),
  "toolclad",
  `deno-${OLD_VERSION}`,
);

function isOldDeno(path: string): boolean {
  try {
    const { stdout } = new Deno.Command(path, { args: ["--version"] }).outputSync();
    return new TextDecoder().decode(stdout).startsWith(`deno ${OLD_VERSION} `);
  } catch {
    return false;
  }
}

/** The old Deno that `TOOLCLAD_OLD_DENO` names, else the one installed earlier, if it runs. */
export function findOldDeno(): string | undefined {
  const path = Deno.env.get("TOOLCLAD_OLD_DENO") || join(CACHE, "bin", "deno");
  return isOldDeno(path) ? path : undefined;
}

/** Finds the old Deno, or installs it from conda-forge where `micromamba` is at hand. */
export async function ensureOldDeno(): Promise<string> {
  const found = findOldDeno();
  if (found) return found;
  if (Deno.env.get("TOOLCLAD_OLD_DENO")) fail(`TOOLCLAD_OLD_DENO is not Deno ${OLD_VERSION}`);
  const install = ["create", "-q", "-y", "-p", CACHE, "-c", "conda-forge", `deno=${OLD_VERSION}`];
  await succeeds(["micromamba", ...install]).catch(() => {});
  return findOldDeno() ??
    fail(`Deno ${OLD_VERSION} is needed: name it in TOOLCLAD_OLD_DENO, or install micromamba`);
}
