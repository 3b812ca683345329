/**
 * Compiling would take half of a plain run on Node. So the package holds V8's compiled form of that
 * code, recorded from one real run. V8 ignores it on any other version of Node. Of the source V8
 * checks only the length, so the cache starts with a copy of it: an edited bundle does not match.
 */
import type { Metafile } from "esbuild";
import { basename, join } from "node:path";
import { hotOutputs } from "./hot_path.ts";
import { which } from "./which.ts";

const WARM_UP = `[tool]
name = "echo"
version = "1.0.0"
description = "Prints a word"
binary = "echo"
timeout_seconds = 10
[args.word]
type = "string"
required = true
[command]
exec = ["echo", "{word}"]
[output]
format = "text"
`;

/** Loads `files` as `require` would, but as one script from the cache. Then goes on as `rest` does. */
function launcher(files: string[], rest: string): string {
  return `"use strict";
{
  const { readFileSync } = require("node:fs");
  const { join } = require("node:path");
  const names = ${JSON.stringify(files.map((file) => `./${basename(file)}`))};
  const head = Buffer.from("(function (exports, require, module, __filename, __dirname) {");
  const source = Buffer.concat([
    Buffer.from("["),
    ...names.flatMap((name) => [head, readFileSync(join(__dirname, name)), Buffer.from("\\n}),")]),
    Buffer.from("]"),
  ]);
  const cacheFile = join(__dirname, "cli.v8cache");
  let cachedData;
  try {
    const kept = readFileSync(cacheFile);
    if (source.equals(kept.subarray(0, source.length))) cachedData = kept.subarray(source.length);
  } catch {}
  const script = new (require("node:vm").Script)(source.toString(), { filename: __filename, cachedData });
  const loaded = new Map();
  const requireFile = require;
  require = Object.assign((name) => loaded.get(name) ?? requireFile(name), requireFile);
  script.runInThisContext().forEach((define, index) => {
    const filename = join(__dirname, names[index]);
    const part = require.cache[filename] = new module.constructor(filename, module);
    define(part.exports, require, part, filename, __dirname);
    Object.assign(part, { filename, loaded: true });
    loaded.set(names[index], part.exports);
  });
  module.saveCache = () =>
    require("node:fs").writeFileSync(cacheFile, Buffer.concat([source, script.createCachedData()]));
}
${rest}`;
}

/** Without Node, or if the run fails, the package simply has no cache. */
async function record(cli: string): Promise<void> {
  const node = which("node");
  if (!node) return;
  const cwd = Deno.makeTempDirSync({ prefix: "toolclad-build-" });
  Deno.writeTextFileSync(join(cwd, "echo.clad.toml"), WARM_UP);
  Deno.writeTextFileSync(join(cwd, "toolclad.toml"), "");
  const script = `const [, cli] = process.argv;
    process.on("exit", (code) => code || require.cache[cli].saveCache());
    require(cli);`;
  const args = ["-e", script, Deno.realPathSync(cli), "run", "echo.clad.toml", "--arg", "word=hi"];
  const env = { TOOLCLAD_EVIDENCE_DIR: join(cwd, "evidence") };
  const run = new Deno.Command(node, { args, cwd, env, clearEnv: true });
  // The second run finds a ledger, as most do.
  await run.output();
  await run.output();
  Deno.removeSync(cwd, { recursive: true });
}

export async function addCodeCache(cli: string, metafile: Metafile): Promise<void> {
  Deno.writeTextFileSync(cli, launcher(hotOutputs(metafile), Deno.readTextFileSync(cli)));
  await record(cli);
}
