/** The bundles behind the binary and the npm package. */
import { build, type BuildOptions, type Metafile, type Plugin, transform } from "esbuild";
import { basename, join } from "node:path";

import { addCodeCache } from "./code_cache.ts";
import { compileEagerly } from "./eager_functions.ts";
import { hotOutputs, hotPath } from "./hot_path.ts";
import { LATE_MODULES, requireLateModules } from "./late_modules.ts";
import { emptyDir, inRepo } from "./repo.ts";
import { LATE_PACKAGES, LATE_REQUIRE, lateFile, type Runtime, substitutes } from "./substitutes.ts";

export interface Bundle {
  /** The file that starts the CLI. */
  readonly cli: string;
  /** The library's entry file. */
  readonly library: string;
  /** What went in and what came out. */
  readonly metafile: Metafile;
}

/** Identifiers are kept, so that the shipped code and its stack traces can be read. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, legalComments: "none" } as const;

const LARGEST_CODE = 2_000_000;

/** CommonJS dependencies ask for built-in modules with `require`, which an ES module lacks. */
const DENO_REQUIRE = `const require = (name) => process.getBuiltinModule(name) ??
  (() => { throw new Error("Cannot find module " + name); })();`;
const OLD_RUNTIME = `if (Deno.version.deno.startsWith("1.")) await import("./old_runtime.js");`;

function options(runtime: Runtime, entryPoints: Record<string, string>, plugins: Plugin[]) {
  return {
    ...COMPACT,
    absWorkingDir: inRepo(),
    entryPoints,
    outdir: "dist",
    outExtension: { ".js": runtime === "node" ? ".cjs" : ".js" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "neutral",
    target: "es2022",
    mainFields: ["module", "main"],
    conditions: runtime === "web" ? [] : ["node"],
    loader: { ".wasm": "base64" },
    plugins: [...plugins, substitutes(runtime)],
    metafile: true,
    write: false,
    logLevel: "error",
  } satisfies BuildOptions;
}

/**
 * Exports values in place of esbuild's getters, which are slow to make and to call. An export that
 * is assigned later would go stale, so the architecture test forbids `export let`.
 */
function exportValues(code: string): string {
  return code.replace(/\bexport\{([^}]*)\};\n$/, (_, names: string) => {
    return `module.exports={__esModule:true,${names.replace(/([\w$]+) as ([\w$]+)/g, "$2:$1")}};`;
  });
}

/** esbuild would copy every member of a built-in module to give it a default export. */
function withWholeBuiltIns(code: string): string {
  return code.replace(/\bimport ([\w$]+) from("node:[\w/]+");/g, "var $1=require($2);");
}

/** Node starts faster on CommonJS, but esbuild splits only ES modules. */
async function toCommonJs(code: string): Promise<string> {
  // An application that bundles the package as an ES module has neither `__filename` nor `require`.
  const ownFile = `typeof __filename === "string" ? __filename : "/bundled/toolclad.cjs"`;
  const ownUrl = `require("node:url").pathToFileURL(${ownFile}).href`;
  const result = await transform(requireLateModules(code).replaceAll("import.meta.url", ownUrl), {
    ...COMPACT,
    format: "cjs",
    define: { [LATE_REQUIRE]: "require" },
    target: "es2022",
    supported: { "dynamic-import": false },
  });
  const body = result.code
    .replace(/\brequire\((?="node:)/g, "process.getBuiltinModule(")
    // esbuild spells out this prefix at every use of another chunk's export.
    .replace(/\bimport_chunk_(?=[A-Z\d]{8})/g, "$$");
  // Node prints the line that an uncaught error came from. Cedar's WebAssembly stays one string.
  const lineLimit = body.length < LARGEST_CODE ? 200 : 0;
  return `"use strict";${(await transform(body, { minifyWhitespace: true, lineLimit })).code}`;
}

function forDeno(code: string, isProgram: boolean): string {
  const needsRequire = code.includes("Dynamic require of");
  const whole = (needsRequire ? DENO_REQUIRE : "") + (isProgram ? OLD_RUNTIME : "") + code;
  // Before it starts, Deno reads every file that an `import()` spells out.
  return whole.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(String($1))");
}

/** Bundles entry points, named by their output files, into `dir`. */
export async function bundleEntries(
  runtime: Runtime,
  dir: string,
  entries: Record<string, string>,
  plugins: Plugin[] = [],
): Promise<Metafile> {
  const { outputFiles, metafile } = await build(options(runtime, entries, plugins));
  const hot = hotOutputs(metafile).map((path) => basename(path));
  for (const { path, text } of outputFiles) {
    const name = basename(path);
    const isProgram = Object.hasOwn(entries, basename(name, ".js")) && name !== "old_runtime.js";
    const code = runtime === "node"
      ? await toCommonJs(hot.includes(name) ? withWholeBuiltIns(exportValues(text)) : text)
      : runtime === "deno"
      ? forDeno(text, isProgram)
      : text;
    Deno.writeTextFileSync(join(dir, name), code);
  }
  return metafile;
}

async function bundleLatePackages(dir: string): Promise<Metafile["outputs"]> {
  const entries = Object.fromEntries(LATE_PACKAGES.map((name) => [lateFile(name), name]));
  const alone = { format: "cjs", splitting: false, outdir: dir, write: true } as const;
  return (await build({ ...options("node", entries, []), ...alone })).metafile.outputs;
}

/** What every program that is bundled for Deno needs beside it. */
export const DENO_SUPPORT = { old_runtime: "src/platform/deno_old_runtime.ts" };

/** Empties `dir` and builds the CLI, the library and the worker in it. */
export async function bundle(runtime: "deno" | "node", dir: string): Promise<Bundle> {
  emptyDir(dir);
  const main = {
    cli: "cli.ts",
    mod: "mod.ts",
    ...(runtime === "node" && { core: "src/core/mod.ts" }),
  };
  const survey = await build(options(runtime, main, []));
  const late = runtime === "node" ? LATE_MODULES : [];
  const metafile = await bundleEntries(runtime, dir, main, [hotPath(survey.metafile, late)]);
  // The worker shares no memory with the rest, so it gains nothing from sharing chunks.
  const rest = await bundleEntries(runtime, dir, {
    parse_worker: "src/pipeline/worker/parse_worker.ts",
    ...(runtime === "deno" && DENO_SUPPORT),
  });
  Object.assign(metafile.outputs, rest.outputs);
  if (runtime === "node") Object.assign(metafile.outputs, await bundleLatePackages(dir));
  const file = (name: string): string => join(dir, `${name}.${runtime === "node" ? "cjs" : "js"}`);

  if (runtime === "node") await addCodeCache(file("cli"), metafile);
  else await compileEagerly(file("cli"), metafile);
  return { cli: file("cli"), library: file("mod"), metafile };
}
