/**
 * Builds the npm package and the binary, runs `tests/e2e` against each as a user would have it, and
 * then `tests/builds`. With `--online` the binary is the regular one, not the offline fallback.
 */
import { join } from "node:path";
import { fail, inRepo, succeeds } from "./build/repo.ts";
import { which } from "./build/which.ts";

const deno = Deno.execPath();
const node = which("node") ?? fail("Node is not on the PATH");
const stage = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolclad-builds-" }));
addEventListener("unload", () => Deno.removeSync(stage, { recursive: true }));
// Some tests run the builds as an ordinary user.
Deno.chmodSync(stage, 0o755);
Deno.umask(0o022);

function folder(name: string): string {
  Deno.mkdirSync(join(stage, name));
  return join(stage, name);
}

async function step(argv: string[], cwd: string = inRepo()): Promise<void> {
  if (!await succeeds(argv, { cwd })) fail(`${argv.join(" ")} failed`);
}

function suite(title: string, dir: string, env: Record<string, string>): Promise<boolean> {
  console.log(`\n== ${title}`);
  return succeeds([deno, "test", "-A", "--no-check", dir], { cwd: inRepo(), env });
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

const passed = [
  await suite("the npm package", "tests/e2e", {
    TOOLCLAD_TEST_COMMAND: JSON.stringify([node, join(consumer, "node_modules/.bin/toolclad")]),
  }),
  await suite("the binary", "tests/e2e", { TOOLCLAD_TEST_COMMAND: JSON.stringify([binary]) }),
  await suite("packaging", "tests/builds", { TOOLCLAD_TEST_BUILDS: stage }),
];
Deno.exit(passed.every(Boolean) ? 0 : 1);
