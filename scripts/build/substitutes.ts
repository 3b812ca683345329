import type { Plugin } from "esbuild";
import { isBuiltin } from "node:module";
import { gzipSync } from "node:zlib";
import { inRepo } from "./repo.ts";

export type Runtime = "deno" | "node" | "web";

/** Becomes `require` once a chunk is CommonJS; esbuild would otherwise follow it. */
export const LATE_REQUIRE = "__lateRequire";

/** Libraries that most runs never call, but whose callers are synchronous and cannot `import()`. */
export const LATE_PACKAGES = ["re2js", "jmespath", "ipaddr.js", "@cfworker/json-schema"];

/** The name of a late package's own file in the npm package. */
export const lateFile = (name: string): string => name.replace(/^.*\//, "");

const TOML_PARSER = "smol-toml/parser";

const UNZIPPED = `await new Response(
  new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
).arrayBuffer()`;

/** An object that loads a package when one of its properties is first read. */
function late(runtime: Runtime, name: string, member = ""): string {
  const load = runtime === "node"
    ? `${LATE_REQUIRE}("./${lateFile(name)}.cjs")`
    : `require("${name}")`;
  return `new Proxy({}, {
    get: (seen, key) => seen[key] ??= ${load}${member}[key],
    set: (_, key, value) => Reflect.set(${load}${member}, key, value),
  })`;
}

/** Source that takes the place of a package, by the name that it is imported under. */
function packages(runtime: Runtime): Record<string, string> {
  return {
    // Cedar's Node build reads its WebAssembly from beside itself; a bundle has to carry it.
    "@cedar-policy/cedar-wasm/nodejs": `
      import { initSync } from "@cedar-policy/cedar-wasm/web";
      import text from "./node_modules/@cedar-policy/cedar-wasm/web/cedar_wasm_bg.wasm";
      export * from "@cedar-policy/cedar-wasm/web";
      const bytes = Uint8Array.fromBase64?.(text) ?? Buffer.from(text, "base64");
      initSync({ module: ${runtime === "deno" ? UNZIPPED : "bytes"} });`,
    "re2js": `export const RE2JS = ${late(runtime, "re2js", ".RE2JS")};`,
    "jmespath": `export default ${late(runtime, "jmespath")};`,
    "ipaddr.js": `export default ${late(runtime, "ipaddr.js")};`,
    "@cfworker/json-schema": `
      const library = ${late(runtime, "@cfworker/json-schema")};
      export const validate = (...args) => library.validate(...args);
      export const format = ${late(runtime, "@cfworker/json-schema", ".format")};`,
    // The package's index would bring its writer wherever the parser goes.
    [TOML_PARSER]: `
      export { parse } from "./node_modules/smol-toml/dist/parse.js";
      export { TomlError } from "./node_modules/smol-toml/dist/error.js";`,
    // With DEBUG set, puppeteer would print all that is typed into a page, passwords included.
    "debug": "export default () => () => {};",
  };
}

/** Puts the right parts in place for a runtime. */
export function substitutes(runtime: Runtime): Plugin {
  const standIns = packages(runtime);
  return {
    name: "substitutes",
    setup(build) {
      if (runtime === "web") {
        // The core never runs a tool, so the backends' runners stay out of it.
        return build.onLoad({ filter: /backends.\w+.run\.ts$/ }, () => ({ contents: "" }));
      }
      build.onLoad({ filter: /src.platform.mod\.ts$/ }, () => ({
        contents: `export { platform } from "./${runtime}.ts";`,
      }));
      if (runtime === "deno") {
        // At every start, the fallback binary reads and hashes all the code that it holds.
        build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
          contents: gzipSync(Deno.readFileSync(path)),
          loader: "base64",
        }));
      }
      build.onLoad({ filter: /parse_worker_url\.ts$/ }, ({ path }) => ({
        contents: Deno.readTextFileSync(path)
          .replace("parse_worker.ts", runtime === "node" ? "parse_worker.cjs" : "parse_worker.js"),
        loader: "ts",
      }));
      build.onLoad({ filter: /^/, namespace: "stand-in" }, ({ path }) => ({
        contents: standIns[path]!,
        resolveDir: inRepo(),
      }));
      build.onLoad({ filter: /^/, namespace: "built-in" }, ({ path }) => ({
        contents: `module.exports = process.getBuiltinModule("${path}");`,
      }));
      build.onResolve({ filter: /^\.\/library\.ts$/ }, ({ importer }) => {
        const isParser = importer === inRepo("src/core/toml/parse.ts");
        return isParser ? { path: TOML_PARSER, namespace: "stand-in" } : undefined;
      });
      build.onResolve({ filter: /^[^.]/ }, ({ path, importer, namespace, kind }) => {
        if (Object.hasOwn(standIns, path) && namespace !== "stand-in" && kind !== "entry-point") {
          return { path, namespace: "stand-in" };
        }
        if (
          runtime === "deno" && path === "node:path" && importer === inRepo("src/platform/path.ts")
        ) {
          return { path: inRepo("src/platform/deno_path.ts") };
        }
        if (!path.startsWith("node:") && !isBuiltin(path)) return undefined;
        const name = path.replace(/^(node:)?/, "node:");
        // A dependency's own `require` would not survive an application's bundling either.
        if (runtime === "node" && kind === "require-call") {
          return { path: name, namespace: "built-in" };
        }
        return { path: name, external: true, sideEffects: false };
      });
    },
  };
}
