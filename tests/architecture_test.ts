import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { BACKENDS } from "../src/backends/table.ts";
import { VERSION } from "../src/version.ts";
import { REPO } from "./support/project.ts";

/** A folder may import itself and those in the rows below it. */
const LAYERS = [
  ["cli"],
  ["server", "authoring"],
  ["toolbox"],
  ["pipeline"],
  ["state"],
  ["policy", "evidence", "signing"],
  ["project"],
  ["manifest"],
  ["backends"],
  ["hosts"],
  ["process"],
  ["egress"],
  ["platform"],
  ["output"],
  ["core", "version.ts"],
];

/** The entry of `toolclad/core`, which gathers exports as `mod.ts` does. */
const CORE_ENTRY = "core/mod.ts";

function filesIn(dir: string): string[] {
  return [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(join(dir, name)) : [join(dir, name)]
  );
}

const SRC = join(REPO, "src");
const folderOf = (name: string) => name.split("/")[0];
const rank = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));
const SOURCES = filesIn(SRC).filter((path) => path.endsWith(".ts")).map((path) => {
  const code = Deno.readTextFileSync(path).replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "");
  const imports = [
    ...code.matchAll(/(?:^(?:import|export|\}) [^"\n]*?from |^import |\bimport\()"([^"]+)"/gm),
  ].map((match) => match[1]);
  const valueImports = [
    ...code.matchAll(
      /(?:^(?:import|export) (?!type )[^;]*?from |(?<!typeof )\bimport\()"([^"]+)"/gm,
    ),
  ].map((match) => match[1]);
  const ours = (targets: string[]) =>
    targets.filter((target) => target.startsWith(".")).map((target) =>
      relative(SRC, join(dirname(path), target))
    );
  const eager = [...code.matchAll(/^(?:import|export) (?!type )[^;]*?from "([^"]+)"/gm)].map((
    match,
  ) => match[1]);
  const name = relative(SRC, path);
  return {
    name,
    folder: folderOf(name),
    code,
    valueImports,
    uses: ours(imports),
    loads: ours(eager),
  };
});
const BY_NAME = new Map(SOURCES.map((source) => [source.name, source]));

Deno.test("imports run one way", () => {
  const wrong = SOURCES.filter(({ name }) => name !== CORE_ENTRY).flatMap((
    { name, folder, uses },
  ) =>
    uses.filter((target) =>
      rank(folder) < 0 || (folderOf(target) !== folder && rank(folderOf(target)) <= rank(folder))
    )
      .map((target) => `${name} -> ${target}`)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("no files import each other in a circle, through types and import() too", () => {
  const [done, circles] = [new Set<string>(), [] as string[]];
  const visit = (name: string, trail: string[]) => {
    if (trail.includes(name)) {
      circles.push([...trail.slice(trail.indexOf(name)), name].join(" -> "));
    }
    if (trail.includes(name) || done.has(name)) return;
    for (const next of BY_NAME.get(name)!.uses) visit(next, [...trail, name]);
    done.add(name);
  };
  for (const { name } of SOURCES) visit(name, []);
  assert.deepEqual(circles, []);
});

Deno.test("the core, the manifest's loader and the parsers load no I/O", () => {
  const loaded = new Set(
    SOURCES.filter(({ folder }) => ["core", "manifest", "output"].includes(folder)).map((
      { name },
    ) => name),
  );
  for (const name of loaded) BY_NAME.get(name)!.loads.forEach((next) => loaded.add(next));
  assert.ok(loaded.has("backends/command/plan.ts"));
  assert.deepEqual([...loaded].filter((name) => folderOf(name) === "platform"), []);
});

Deno.test("only a backend's folder and the table know one kind from another", () => {
  const kind = `(?:${Object.keys(BACKENDS).join("|")})`;
  const branch = new RegExp(
    [
      `[!=]== "${kind}"|"${kind}" [!=]==|case "${kind}"|"${kind}" in `,
      `[mM]anifest\\.${kind}\\b|BACKENDS\\.\\w+(?:\\.name)? [!=]==|[!=]== BACKENDS`,
    ].join("|"),
    "g",
  );
  const branches = SOURCES.filter(({ name }) =>
    !/^backends\/(\w+\/|table)|catalogue_data/.test(name)
  )
    .flatMap(({ name, code }) => code.match(branch)?.map((text) => `${name}: ${text}`) ?? []);
  // These words are an OpenAPI security scheme, a source to import from and a schema's format.
  assert.deepEqual(branches.sort(), [
    'authoring/import/openapi/security.ts: === "http"',
    'cli/import.ts: === "mcp"',
    'cli/schema.ts: !== "mcp"',
  ]);
  const folders = new Set(
    SOURCES.map(({ name }) => /^backends\/(\w+)\//.exec(name)?.[1]).filter(Boolean),
  );
  assert.deepEqual([...folders].sort(), Object.keys(BACKENDS).sort());
  for (const [name, backend] of Object.entries(BACKENDS)) assert.equal(backend.name, name);
});

Deno.test("only the run stage starts a backend", () => {
  const starters = SOURCES.filter(({ folder, code }) =>
    folder !== "backends" && /\.run\(plan\b/.test(code)
  );
  assert.deepEqual(starters.map(({ name }) => name).sort(), [
    "pipeline/run.ts",
  ]);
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

Deno.test("no export is assigned later, since the npm build copies their values", () => {
  assert.deepEqual(
    SOURCES.filter(({ code }) => /^export (let|var) /m.test(code)).map(({ name }) => name),
    [],
  );
});

Deno.test("the version is the package's", () => {
  assert.equal(VERSION, JSON.parse(Deno.readTextFileSync(join(REPO, "deno.json"))).version);
});

Deno.test("the public exports are the ones that were promised", async () => {
  const shared =
    "ToolCladError generateMcpSchema loadManifestFromString validateArgs validateArgsAsync validateJsonSchema";
  const full =
    `${shared} GateDecision PolicyGateError agentTools approveGate buildCommand buildCommandArgv checkInjection checkScope
    createMcpHandler defaultGate discoverCustomTypes discoverScope execute executeHttp executeMcp injectTemplateVars loadCustomTypes loadManifest
    loadManifestWithOptions loadScopeFile openToolbox tokenizeTemplate validateArg validateArgAsync validateArgIn
    validateArgInAsync validateArgWithCustomTypes validateArgWithCustomTypesAsync`;
  assert.deepEqual(Object.keys(await import("../src/core/mod.ts")), shared.split(" ").sort());
  assert.deepEqual(Object.keys(await import("../mod.ts")), full.split(/\s+/).sort());
});
