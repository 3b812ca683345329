import assert from "node:assert/strict";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { publint } from "publint";
import { which } from "../../scripts/build/which.ts";
import * as library from "../../mod.ts";
import { REPO, tempProject } from "../support/project.ts";
import { attempt, ECHO, output, readJson, RUN_ECHO, staged } from "./staged.ts";

const installed = (...parts: string[]) => staged("consumer/node_modules/toolclad", ...parts);

/** A project that has the packed package and nothing else, not even Node's types. */
function consumer(files: Record<string, string> = {}) {
  const project = tempProject({ "echo.clad.toml": ECHO, ...files });
  Deno.symlinkSync(staged("consumer/node_modules"), project.path("node_modules"));
  const env = { TOOLCLAD_EVIDENCE_DIR: project.evidence };
  const node = (...args: string[]) => output(["node", ...args], { cwd: project.dir, env });
  return { ...project, node };
}

Deno.test("the package has no dependency, install script, addon or Deno shim", async () => {
  const { dependencies, scripts } = readJson(installed("package.json"));
  assert.deepEqual([dependencies, scripts], [undefined, undefined]);
  const files = (await output(["find", installed(), "-type", "f"])).trim().split("\n");
  assert.deepEqual(files.filter((file) => /\.node$|binding\.gyp$/.test(file)), []);
  const code = files.filter((file) => file.endsWith(".cjs"));
  assert.deepEqual(code.filter((file) => Deno.readTextFileSync(file).includes("Deno.Command")), []);
  const licences = Deno.readTextFileSync(installed("dist/THIRD_PARTY_LICENSES"));
  for (const name of ["smol-toml", "undici", "@cedar-policy/cedar-wasm"]) {
    assert.match(licences, new RegExp(`^${name} \\d`, "m"));
  }
  assert.equal(readJson(installed("dist/manifest.schema.json")).type, "object");
});

Deno.test("publint finds nothing", async () => {
  const { messages } = await publint({ pkgDir: installed(), pack: false, level: "warning" });
  assert.deepEqual(messages, []);
});

const PROGRAM = `
import { type Envelope, execute, loadManifest, ToolCladError } from "toolclad";
import { generateMcpSchema } from "toolclad/core";

async function main(): Promise<void> {
  const manifest = loadManifest("echo.clad.toml");
  const envelope: Envelope = await execute(manifest, { word: "hi" });
  // @ts-expect-error: the types are real ones
  envelope.status === "fine";
  const refusal = await execute(manifest, {}).catch((e) => e instanceof ToolCladError && e.code);
  console.log(generateMcpSchema(manifest).name, envelope.status, refusal);
}
main();
`;

Deno.test("a strict TypeScript program checks, and runs as ESM and as CommonJS", async () => {
  using project = consumer({ "a.mts": PROGRAM, "b.cts": PROGRAM });
  const tsc = join(REPO, "node_modules/typescript/lib/tsc.js");
  await project.node(tsc, "--strict", "--module", "node16", "--target", "es2022", "a.mts", "b.cts");
  for (const file of ["a.mjs", "b.cjs"]) {
    assert.equal(await project.node(file), "echo success invalid_arguments\n");
  }
});

Deno.test("import and require give the source's exports, and the same classes", async () => {
  using project = consumer();
  const [names, imported, classes] = JSON.parse(
    await project.node(
      "-e",
      `
    Promise.all([import("toolclad"), import("toolclad/core")]).then((modules) => {
      const all = [require("toolclad"), ...modules, require("toolclad/core")];
      const classes = new Set(all.map((module) => module.ToolCladError));
      console.log(JSON.stringify([Object.keys(all[0]).sort(), Object.keys(all[1]), classes.size]));
    })`,
    ),
  );
  assert.deepEqual([names, imported, classes], [Object.keys(library), Object.keys(library), 1]);
});

Deno.test("toolclad/core bundles for a browser and runs with web globals alone", async () => {
  using project = consumer();
  const contents = `
    import { generateMcpSchema, loadManifestFromString } from "toolclad/core";
    globalThis.name = generateMcpSchema(loadManifestFromString(${JSON.stringify(ECHO)})).name;`;
  const stdin = { contents, resolveDir: project.dir };
  const { outputFiles } = await build({ stdin, bundle: true, platform: "browser", write: false });
  const scope = { TextDecoder, TextEncoder, URL, structuredClone, name: "" };
  runInNewContext(outputFiles[0].text, scope);
  assert.equal(scope.name, "echo");
});

Deno.test("a plain run loads a few small files, and no heavy part", async () => {
  using project = consumer({
    "spy.cjs":
      `process.on("exit", () => require("fs").writeFileSync("loaded", JSON.stringify(Object.keys(require.cache))))`,
  });
  await project.node("-r", "./spy.cjs", installed("dist/cli.cjs"), ...RUN_ECHO);
  const loaded: string[] = readJson(project.path("loaded"));
  const bytes = loaded.reduce((sum, file) => sum + Deno.statSync(file).size, 0);
  assert.ok(loaded.length <= 16 && bytes < 400_000, `${bytes} bytes in\n${loaded.join("\n")}`);
});

Deno.test("a plain run comes whole from the code cache, and does without node:crypto", async () => {
  using project = consumer({
    "spy.cjs": `const vm = require("vm"), seen = { accepted: [], compiled: [] };
      vm.Script = class extends vm.Script {
        constructor(...args) { super(...args); seen.accepted.push(this.cachedDataRejected === false); }
      };
      const compile = require.extensions[".js"];
      require.extensions[".js"] = (module, file) => {
        seen.compiled.push(require("path").basename(file));
        compile(module, file);
      };
      process.on("exit", () => require("fs").writeFileSync("seen", JSON.stringify(
        { ...seen, crypto: process.moduleLoadList.includes("NativeModule crypto") })));`,
    "toolclad.toml": "",
  });
  await project.node("-r", "./spy.cjs", installed("dist/cli.cjs"), ...RUN_ECHO);
  const expected = { accepted: [true], compiled: ["cli.cjs"], crypto: false };
  assert.deepEqual(readJson(project.path("seen")), expected);
});

Deno.test("an uncaught error is not buried beneath a long line of code", async () => {
  using project = consumer();
  const argv = ["node", "-e", 'require("toolclad").openToolbox("nope")'];
  const { stderr } = await attempt(argv, { cwd: project.dir });
  assert.match(stderr, /there is no tools folder/);
  assert.ok(stderr.length < 3000, stderr);
});

Deno.test("npm installs it from git on a machine without Deno", async () => {
  using project = tempProject({ "app/echo.clad.toml": ECHO, "app/package.json": "{}" });
  // A repository of the working tree, so that uncommitted changes are tested too.
  const git = ["git", "--git-dir", project.path("repo"), "--work-tree", REPO];
  await output(["git", "init", "--quiet", "--bare", project.path("repo")]);
  await output([...git, "add", "--all"]);
  await output([
    ...git,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "-qm",
    "test",
  ]);

  Deno.mkdirSync(project.path("bin"));
  for (const name of ["basename", "git", "ldd", "node", "npm", "npx", "sed", "sh", "uname"]) {
    Deno.symlinkSync(which(name)!, project.path("bin", name));
  }
  // Besides the PATH, npx looks among npm's global packages.
  Deno.mkdirSync(project.path("global/lib"), { recursive: true });
  const env = {
    PATH: project.path("bin"),
    npm_config_prefix: project.path("global"),
    TOOLCLAD_EVIDENCE_DIR: project.evidence,
  };
  const options = { cwd: project.path("app"), env };
  await output(["npm", "install", "--no-audit", `git+file://${project.path("repo")}`], options);
  const printed = await output(
    [project.path("app/node_modules/.bin/toolclad"), ...RUN_ECHO],
    options,
  );
  assert.equal(JSON.parse(printed).results.raw_output, "hi\n");
  await output(["node", "-e", 'require("toolclad").execute.name'], options);
});

Deno.test("the three package files agree", () => {
  const [root, npm, jsr] = ["package.json", "npm/package.json", "deno.json"]
    .map((name) => Deno.readTextFileSync(join(REPO, name)))
    .map((text) => JSON.parse(text.replaceAll("npm/dist", "dist")));
  for (
    const key of [
      "name",
      "version",
      "license",
      "engines",
      "bin",
      "main",
      "types",
      "exports",
      "files",
    ]
  ) {
    assert.deepEqual(root[key], npm[key], key);
  }
  assert.equal(npm.version, jsr.version);
  assert.doesNotMatch(Deno.readTextFileSync(join(REPO, "deno.lock")), /https?:\/\//);
});

Deno.test("an installed bundle that is edited, keeping its length, runs as it now reads", async () => {
  using project = consumer();
  const dist = project.path("dist");
  await output(["cp", "-r", installed("dist"), dist]);
  const files = [...Deno.readDirSync(dist)].map(({ name }) => join(dist, name));
  assert.equal(files.filter((file) => file.endsWith(".v8cache")).length, 1);
  for (const file of files.filter((file) => file.endsWith(".cjs"))) {
    Deno.writeTextFileSync(
      file,
      Deno.readTextFileSync(file).replaceAll("output_hash", "output_edit"),
    );
  }
  const envelope = JSON.parse(await project.node(join(dist, "cli.cjs"), ...RUN_ECHO));
  assert.deepEqual(["output_edit" in envelope, "output_hash" in envelope], [true, false]);
});
