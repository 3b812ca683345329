/**
 * Builds the npm package and the binary, runs `tests/e2e` against each as a user would have it, and
 * `tests/builds`; or only the files that are named. With `--online` the binary is the regular one,
 * not the offline fallback.
 */
import { join } from "node:path";
import { fail, inRepo, succeeds } from "../build/repo.ts";
import { which } from "../build/which.ts";
import { runTestFiles, type TestFile, testFilesIn } from "./files.ts";
import { openStage } from "./stage.ts";

const deno = Deno.execPath();
const node = which("node") ?? fail("Node is not on the PATH");
const stage = openStage();

function folder(name: string): string {
  Deno.mkdirSync(join(stage, name));
  return join(stage, name);
}

async function step(argv: string[], cwd: string = inRepo()): Promise<void> {
  if (!await succeeds(argv, { cwd })) fail(`${argv.join(" ")} failed`);
}

/** The guides promise that the binary alone is enough. */
const GUIDES = ["guides", "jump_host", "team_server"].map((name) => `tests/docs/${name}_test.ts`);

function endToEnd(build: string, command: string[], more: string[] = []): TestFile[] {
  const env = { TOOLCLAD_TEST_COMMAND: JSON.stringify(command) };
  return [...testFilesIn("tests/e2e"), ...more].map((path) => ({ path, build, env }));
}

await step([deno, "task", "build:npm"]);
const packed = folder("packed");
await step(["npm", "pack", "--silent", "--pack-destination", packed], inRepo("npm"));
const tarball = join(packed, [...Deno.readDirSync(packed)][0]!.name);
const consumer = folder("consumer");
await step(["npm", "install", "--offline", "--no-audit", "--prefix", consumer, tarball], consumer);

const release = folder("release");
const mode = Deno.args.includes("--online") ? [] : ["--offline"];
await step([deno, "task", "compile", ...mode, "--out", release]);
const binary = join(folder("alone"), "toolclad");
Deno.copyFileSync(join(release, "toolclad"), binary);

const named = Deno.args.filter((word) => word !== "--online").flatMap(testFilesIn);
const files = [
  ...testFilesIn("tests/builds").map((path) => ({ path, env: { TOOLCLAD_TEST_BUILDS: stage } })),
  ...endToEnd("the npm package", [node, join(consumer, "node_modules/.bin/toolclad")]),
  ...endToEnd("the binary", [binary], GUIDES),
].filter(({ path }) => named.length === 0 || named.includes(path));
Deno.exit(await runTestFiles(files) ? 0 : 1);
