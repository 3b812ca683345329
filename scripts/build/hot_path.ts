/**
 * esbuild makes a chunk for each set of entry points that share code, so a plain `run` would load
 * dozens of small files. Making every entry point import all that a plain run needs puts it in one.
 */
import type { Metafile, Plugin } from "esbuild";
import { inRepo } from "./repo.ts";

/** What a plain `run` loads, besides the static imports of these. */
const ROOTS = ["src/cli/main.ts", "src/cli/run.ts", "src/backends/command/run.ts"];
const HOT = "toolclad:hot";

/** These files of a build, and all that they import statically. */
function staticClosure(files: Metafile["inputs" | "outputs"], roots: string[]): Set<string> {
  const found = new Set(roots);
  for (const path of found) {
    for (const { kind, external, path: imported } of files[path]!.imports) {
      if (kind !== "dynamic-import" && !external) found.add(imported);
    }
  }
  return found;
}

/** `survey` describes an earlier build of the same entry points. */
export function hotPath(survey: Metafile): Plugin {
  const hot = new Set([...staticClosure(survey.inputs, ROOTS)].map((path) => inRepo(path)));
  const entries = new Map(
    Object.values(survey.outputs)
      // The core stays apart: it must load nothing that does I/O.
      .filter(({ entryPoint }) => /^(src\/(?!core\/mod\.).*|mod|cli)\.ts$/.test(entryPoint ?? ""))
      .map(({ entryPoint, exports }) => [inRepo(entryPoint!), exports]),
  );
  return {
    name: "hot-path",
    setup(build) {
      build.onResolve({ filter: /^toolclad:hot$/ }, () => ({ path: HOT, namespace: "hot" }));
      build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        const target = inRepo(resolveDir, path);
        const wrap = kind === "dynamic-import" && hot.has(target) && entries.has(target);
        return wrap ? { path: target, namespace: "hot" } : undefined;
      });
      build.onLoad({ filter: /^/, namespace: "hot" }, ({ path }) => ({
        resolveDir: inRepo(),
        contents: path === HOT
          ? ROOTS.map((root) => `import "./${root}";`).join("")
          : `import "${HOT}"; export { ${entries.get(path)} } from ${JSON.stringify(path)};`,
      }));
      build.onLoad({ filter: /\.ts$/, namespace: "file" }, ({ path }) => {
        if (!entries.has(path) || hot.has(path)) return undefined;
        const source = Deno.readTextFileSync(path).replace(/^#!.*/, "");
        return { contents: `import "${HOT}";${source}`, loader: "ts" };
      });
    },
  };
}
