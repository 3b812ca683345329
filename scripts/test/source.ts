/**
 * Runs the tests of the source: all of them, or the files and folders that are named. Flags, written
 * as `--filter=TEXT`, go to `deno test`.
 */
import { existsSync } from "node:fs";
import { stop } from "esbuild";
import { bundle } from "../build/bundle.ts";
import { fail } from "../build/repo.ts";
import { runTestFiles, testFilesIn } from "./files.ts";
import { openStage } from "./stage.ts";

/** The other files start a bundle, which is quicker. These show that `cli.ts` runs as it is. */
const UNBUNDLED = ["run", "large_output", "serve_clients"].map((n) => `tests/e2e/${n}_test.ts`);

const flags = Deno.args.filter((word) => word.startsWith("-"));
const named = Deno.args.filter((word) => !word.startsWith("-"));
for (const path of named) if (!existsSync(path)) fail(`there is no file or folder ${path}`);
const paths = named.length > 0
  ? named.flatMap(testFilesIn)
  : testFilesIn("tests").filter((path) => !path.startsWith("tests/builds/"));

const { cli } = await bundle("deno", openStage()).finally(stop);
const command = JSON.stringify([Deno.execPath(), "run", "-A", "-q", "--no-config", cli]);
const files = paths.map((path) =>
  UNBUNDLED.includes(path) ? { path } : { path, env: { TOOLCLAD_TEST_COMMAND: command } }
);
Deno.exit(await runTestFiles(files, flags) ? 0 : 1);
