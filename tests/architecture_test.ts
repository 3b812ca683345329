import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { VERSION } from "../src/version.ts";
import { REPO } from "./support/project.ts";

/** A folder may import itself and those in the rows below it. */
const LAYERS = [
  ["cli"],
  ["server", "authoring", "library"],
  ["runtime"],
  ["backends", "policy", "evidence", "signing"],
  ["project"],
  ["process"],
  ["platform"],
  ["core", "version.ts"],
];

function filesIn(dir: string): string[] {
  return [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(join(dir, name)) : [join(dir, name)]
  );
}

const SRC = join(REPO, "src");
const folderOf = (path: string) => relative(SRC, path).split("/")[0];
const rank = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));
const SOURCES = filesIn(SRC).filter((path) => path.endsWith(".ts")).map((path) => {
  const code = Deno.readTextFileSync(path).replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "");
  const imports = [
    ...code.matchAll(/(?:^(?:import|export|\}) .*?from |^import |\bimport\()"([^"]+)"/gm),
  ].map((match) => match[1]);
  const valueImports = [
    ...code.matchAll(
      /(?:^(?:import|export) (?!type )[^;]*?from |(?<!typeof )\bimport\()"([^"]+)"/gm,
    ),
  ].map((match) => match[1]);
  return { path, name: relative(SRC, path), folder: folderOf(path), code, imports, valueImports };
});

Deno.test("imports run one way", () => {
  const wrong = SOURCES.flatMap(({ path, name, folder, imports }) =>
    imports.filter((target) => target.startsWith(".")).map((target) =>
      folderOf(join(dirname(path), target))
    )
      .filter((target) => rank(folder) < 0 || (target !== folder && rank(target) <= rank(folder)))
      .map((target) => `${name} -> ${target}`)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("only the platform touches the runtime", () => {
  const touches = SOURCES.filter(({ folder, code, valueImports }) =>
    folder !== "platform" &&
    (/\bDeno\.\w|(?<![\w/.-])process\.(env|argv|exit|kill|std|pid|cwd)/.test(code) ||
      valueImports.some((target) => target.startsWith("node:")))
  );
  assert.deepEqual(
    touches.map(({ name }) => name),
    [],
  );
});

Deno.test("each library is imported in one file", () => {
  const users = new Map<string, Set<string>>();
  for (const { name, valueImports } of SOURCES) {
    for (const target of valueImports.filter((target) => !/^(\.|node:)/.test(target))) {
      users.set(target, (users.get(target) ?? new Set()).add(name));
    }
  }
  assert.ok(users.size > 10);
  assert.deepEqual([...users].filter(([, files]) => files.size > 1), []);
});

Deno.test("the version is the package's", () => {
  assert.equal(VERSION, JSON.parse(Deno.readTextFileSync(join(REPO, "deno.json"))).version);
});

Deno.test("the public exports are the ones that were promised", async () => {
  const shared =
    "ToolCladError generateMcpSchema loadManifestFromString validateArgs validateArgsAsync validateJsonSchema";
  const full =
    `${shared} GateDecision PolicyGateError approveGate buildCommand buildCommandArgv checkInjection checkScope
    defaultGate discoverCustomTypes discoverScope execute executeHttp executeMcp injectTemplateVars loadCustomTypes loadManifest
    loadManifestWithOptions loadScopeFile openToolbox tokenizeTemplate validateArg validateArgAsync validateArgIn
    validateArgInAsync validateArgWithCustomTypes validateArgWithCustomTypesAsync`;
  assert.deepEqual(Object.keys(await import("../src/core/mod.ts")), shared.split(" ").sort());
  assert.deepEqual(Object.keys(await import("../mod.ts")), full.split(/\s+/).sort());
});
