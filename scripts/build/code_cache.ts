/**
 * Compiling would take half of a plain run on Node. So the package holds V8's compiled form of that
 * code, recorded from one real run. V8 ignores it on any other version of Node. Of the source V8
 * checks only the length, so the cache starts with a copy of it: an edited bundle does not match.
 */
import type { Metafile } from "esbuild";
import { basename } from "node:path";
import { hotOutputs } from "./hot_path.ts";
import { rehearse } from "./plain_run.ts";
import { which } from "./which.ts";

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
  const script = new (require("node:vm").Script)(source.toString(), { filename: "toolclad", cachedData });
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
  const script = `const [, cli] = process.argv;
    process.on("exit", (code) => code || require.cache[cli].saveCache());
    require(cli);`;
  await rehearse([node, "-e", script, Deno.realPathSync(cli)]);
}

export async function addCodeCache(cli: string, metafile: Metafile): Promise<void> {
  Deno.writeTextFileSync(cli, launcher(hotOutputs(metafile), Deno.readTextFileSync(cli)));
  await record(cli);
}
