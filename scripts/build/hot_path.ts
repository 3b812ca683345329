/**
 * esbuild makes a chunk for each set of entry points that share code, so a plain `run` would load
 * dozens of small files. Making every entry point import all that a plain run needs puts it in one.
 */
import type { Metafile, Plugin } from "esbuild";
import { lateStandIn } from "./late_modules.ts";
import { inRepo } from "./repo.ts";

/** What a plain `run` loads, besides the static imports of these. */
const ROOTS = ["src/cli/main.ts", "src/cli/run.ts", "src/backends/command/run.ts"];
const HOT = "toolclad:hot";
/** The part of it that `toolclad/core` shares, which does no I/O. */
const HOT_CORE = "toolclad:hot-core";
const CORE = "src/core/mod.ts";

/** These files of a build, and all that they import statically without passing through `late`. */
function staticClosure(files: Metafile["inputs"], roots: string[], late: string[]): Set<string> {
  const found = new Set(roots);
  for (const path of found) {
    for (const { kind, external, path: imported } of files[path]!.imports) {
      if (kind !== "dynamic-import" && !external && !late.includes(imported)) found.add(imported);
    }
  }
  return found;
}

/** `survey` describes an earlier build of the same entry points. `late` is kept off the path. */
export function hotPath(survey: Metafile, late: string[]): Plugin {
  const closure = (roots: string[], without: string[]): Set<string> =>
    new Set([...staticClosure(survey.inputs, roots, without)].map((path) => inRepo(path)));
  const hot = closure(ROOTS, late);
  const core = closure(CORE in survey.inputs ? [CORE] : [], []);
  const lateFiles = new Set(late.map((path) => inRepo(path)));
  const importsOf = (paths: string[]): string =>
    paths.map((path) => `import ${JSON.stringify(path)};`).join("");
  const sharedWithCore = [...hot].filter((path) => core.has(path) && path.endsWith(".ts"));
  const entries = new Map(
    Object.values(survey.outputs)
      // The core stays apart: it must load nothing that does I/O.
      .filter(({ entryPoint }) => /^(src\/(?!core\/mod\.).*|mod|cli)\.ts$/.test(entryPoint ?? ""))
      .map(({ entryPoint, exports }) => [inRepo(entryPoint!), exports]),
  );
  return {
    name: "hot-path",
    setup(build) {
      build.onResolve({ filter: /^toolclad:hot/ }, ({ path }) => ({ path, namespace: "hot" }));
      build.onResolve({ filter: /^\./ }, ({ importer, kind, path, resolveDir }) => {
        const target = inRepo(resolveDir, path);
        if (kind === "import-statement" && hot.has(importer) && lateFiles.has(target)) {
          return { path: target, namespace: "late" };
        }
        const wrap = kind === "dynamic-import" && hot.has(target) && entries.has(target);
        return wrap ? { path: target, namespace: "hot" } : undefined;
      });
      build.onLoad({ filter: /^/, namespace: "hot" }, ({ path }) => ({
        resolveDir: inRepo(),
        contents: path === HOT
          ? importsOf(ROOTS.map((root) => inRepo(root)))
          : path === HOT_CORE
          ? importsOf(sharedWithCore)
          : `import "${HOT}"; export { ${entries.get(path)} } from ${JSON.stringify(path)};`,
      }));
      build.onLoad({ filter: /^/, namespace: "late" }, ({ path }) => ({
        resolveDir: inRepo(),
        contents: lateStandIn(path),
      }));
      build.onLoad({ filter: /\.ts$/, namespace: "file" }, ({ path }) => {
        const isEntry = entries.has(path) || lateFiles.has(path) || path === inRepo(CORE);
        if (!isEntry || hot.has(path)) return undefined;
        const source = Deno.readTextFileSync(path).replace(/^#!.*/, "");
        return { contents: importsOf([core.has(path) ? HOT_CORE : HOT]) + source, loader: "ts" };
      });
    },
  };
}

/** The files that the CLI loads for a plain run, each after those that it imports. */
export function hotOutputs({ outputs }: Metafile): string[] {
  const ordered = new Set<string>();
  function add(path: string): void {
    for (const { kind, external, path: imported } of outputs[path]!.imports) {
      if (kind !== "dynamic-import" && !external) add(imported);
    }
    ordered.add(path);
  }
  for (const [path, { entryPoint }] of Object.entries(outputs)) {
    if (entryPoint?.startsWith("hot:")) add(path);
  }
  return [...ordered];
}
