/**
 * Parts of toolclad that a plain run never calls, but whose callers are synchronous and cannot
 * `import()`. On Node, the hot path gets stand-ins for their functions, which `require` them.
 */
import { inRepo } from "./repo.ts";

/** The hot path may import only functions from these; anything else fails the build. */
export const LATE_MODULES = [
  "backends/browser/plan",
  "backends/browser/program",
  "backends/browser/spec",
  "backends/http/grants",
  "backends/http/plan",
  "backends/http/spec",
  "backends/http/url",
  "backends/mcp/plan",
  "backends/mcp/spec",
  "backends/session/plan",
  "backends/session/spec",
  "cli/help",
  "core/schema/validate",
  "core/toml/explain",
  "core/toml/locate",
  "hosts/check",
  "output/select",
].map((name) => `src/${name}.ts`);

/** Marks an `import()` that becomes `require` once its chunk is CommonJS. */
const AT_ONCE = "__importAtOnce";

/** Source that has the functions of the module at `path`, and loads it when one is first called. */
export function lateStandIn(path: string): string {
  const names = Deno.readTextFileSync(inRepo(path)).match(/(?<=^export (async )?function )\w+/gm);
  return `let loaded; const load = () => loaded ??= ${AT_ONCE}(import(${JSON.stringify(path)}));` +
    names!.map((name) => `export const ${name} = (...args) => load().${name}(...args);`).join("");
}

export function requireLateModules(code: string): string {
  return code.replace(new RegExp(`${AT_ONCE}\\(import\\(("[^"]+")\\)\\)`, "g"), "require($1)");
}
