import type { Plugin } from "esbuild";
import { isBuiltin } from "node:module";
import { inRepo } from "./repo.ts";

export type Runtime = "deno" | "node" | "web";

/** Cedar's Node build reads its WebAssembly from beside itself; a bundle has to carry it. */
const CEDAR = `
  import { initSync } from "@cedar-policy/cedar-wasm/web";
  import wasm from "./node_modules/@cedar-policy/cedar-wasm/web/cedar_wasm_bg.wasm";
  export * from "@cedar-policy/cedar-wasm/web";
  const bytes = Uint8Array.fromBase64?.(wasm) ?? Buffer.from(wasm, "base64");
  initSync({ module: bytes });
`;

/** Puts the right parts in place for a runtime. */
export function substitutes(runtime: Runtime): Plugin {
  return {
    name: "substitutes",
    setup(build) {
      if (runtime === "web") return;
      build.onLoad({ filter: /src.platform.mod\.ts$/ }, () => ({
        contents: `export { platform } from "./${runtime}.ts";`,
      }));
      build.onLoad({ filter: /parse_worker_url\.ts$/ }, ({ path }) => ({
        contents: Deno.readTextFileSync(path)
          .replace("parse_worker.ts", runtime === "node" ? "parse_worker.cjs" : "parse_worker.js"),
        loader: "ts",
      }));

      build.onResolve({ filter: /^@cedar-policy\/cedar-wasm\/nodejs$/ }, () => ({
        path: "cedar",
        namespace: "cedar",
      }));
      build.onLoad({ filter: /^/, namespace: "cedar" }, () => ({
        contents: CEDAR,
        resolveDir: inRepo(),
      }));

      build.onResolve({ filter: /^(node:)?[a-z_0-9/]+$/ }, ({ path, importer }) => {
        if (runtime === "deno" && importer === inRepo("src/platform/path.ts")) {
          if (path === "node:path") return { path: inRepo("src/platform/deno_path.ts") };
        }
        if (!path.startsWith("node:") && !isBuiltin(path)) return undefined;
        return { path: path.replace(/^(node:)?/, "node:"), external: true, sideEffects: false };
      });
    },
  };
}
