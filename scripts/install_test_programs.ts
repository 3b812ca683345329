/** Installs the older and newer builds that the catalogue is tested on, besides the system's. */
import { homedir } from "node:os";
import { join } from "node:path";
import { fail, succeeds } from "./build/repo.ts";

const BUILDS = {
  older: ["sqlite=3.40.0"],
  newer: ["sqlite=3.53.4", "jq=1.8.2", "ripgrep=15.2.0", "git=2.55.0", "gawk"],
};

/** The folder that holds the `bin` of these builds. */
export function buildsFolder(which: keyof typeof BUILDS): string {
  const cache = Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache");
  return join(cache, "toolclad", `programs-${which}`);
}

if (import.meta.main) {
  for (const which of ["older", "newer"] as const) {
    const dir = buildsFolder(which);
    const verb = await Deno.stat(join(dir, "conda-meta")).then(() => "install", () => "create");
    await succeeds([
      "micromamba",
      verb,
      "-q",
      "-y",
      "-p",
      dir,
      "-c",
      "conda-forge",
      ...BUILDS[which],
    ]) ||
      fail(`micromamba could not install ${BUILDS[which].join(", ")}`);
  }
}
