/**
 * Compiling takes a third of a plain run on Node. So the package holds V8's compiled form of that
 * code, recorded from one real run. V8 ignores it on any other version of Node. Of the source
 * V8 checks only the length, so the cache is named by a digest: an edited bundle finds none.
 */
import type { Metafile } from "esbuild";
import { basename, join } from "node:path";
import { which } from "./which.ts";

const WARM_UP = `[tool]
name = "echo"
binary = "echo"
[args.word]
type = "string"
[command]
exec = ["echo", "{word}"]
[output]
`;

/** Loads `chunk` as `require` would, but from the cache, and then goes on as `rest` does. */
function launcher(chunk: string, rest: string): string {
  return `"use strict";
{
  const { readFileSync } = require("node:fs");
  const filename = require("node:path").join(__dirname, "${chunk}");
  const source = "(function (exports, require, module, __filename, __dirname) {" +
    readFileSync(filename, "utf8") + "\\n})";
  const digest = require("node:crypto").createHash("sha256").update(source).digest("hex");
  const cacheFile = __dirname + "/cli." + digest.slice(0, 32) + ".v8cache";
  let cachedData;
  try { cachedData = readFileSync(cacheFile); } catch {}
  const script = new (require("node:vm").Script)(source, { filename, cachedData });
  const loaded = require.cache[filename] = new module.constructor(filename, module);
  script.runInThisContext()(loaded.exports, require, loaded, filename, __dirname);
  Object.assign(loaded, { filename, loaded: true });
  Object.assign(module, { script, cacheFile });
}
${rest}`;
}

/** Without Node, or if the run fails, the package simply has no cache. */
async function record(cli: string): Promise<void> {
  const node = which("node");
  if (!node) return;
  const cwd = Deno.makeTempDirSync({ prefix: "toolclad-build-" });
  Deno.writeTextFileSync(join(cwd, "echo.clad.toml"), WARM_UP);
  const script = `const [, cli] = process.argv;
    process.on("exit", (code) => code || require("node:fs").writeFileSync(
      require.cache[cli].cacheFile, require.cache[cli].script.createCachedData()));
    require(cli);`;
  const args = ["-e", script, Deno.realPathSync(cli), "run", "echo.clad.toml", "--arg", "word=hi"];
  const env = { TOOLCLAD_EVIDENCE_DIR: join(cwd, "evidence") };
  const run = new Deno.Command(node, { args, cwd, env, clearEnv: true });
  // The second run finds a ledger, as most do.
  await run.output();
  await run.output();
  Deno.removeSync(cwd, { recursive: true });
}

export async function addCodeCache(cli: string, { outputs }: Metafile): Promise<void> {
  const [chunk] = Object.entries(outputs)
    .find(([, { inputs }]) => inputs["src/pipeline/call.ts"]?.bytesInOutput)!;
  Deno.writeTextFileSync(cli, launcher(basename(chunk), Deno.readTextFileSync(cli)));
  await record(cli);
}
