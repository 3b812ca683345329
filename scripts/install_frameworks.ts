/** Installs the agent frameworks that `agentTools` is tested with, away from the project's packages. */
import { homedir } from "node:os";
import { join } from "node:path";
import { fail, inRepo, succeeds } from "./build/repo.ts";

const CACHE = Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache");
export const FRAMEWORKS_FOLDER: string = join(CACHE, "toolclad", "frameworks");

if (import.meta.main) {
  Deno.mkdirSync(FRAMEWORKS_FOLDER, { recursive: true });
  Deno.copyFileSync(
    inRepo("tests/frameworks/package.json"),
    join(FRAMEWORKS_FOLDER, "package.json"),
  );
  const install = [
    "npm",
    "install",
    "--no-audit",
    "--no-fund",
    "--ignore-scripts",
    "--loglevel=error",
  ];
  if (!await succeeds(install, { cwd: FRAMEWORKS_FOLDER })) fail("npm install failed");
}
