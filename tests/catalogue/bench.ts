/** A project that holds the catalogue, for running its manifests against the real programs. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { type Envelope, openToolbox, type Toolbox } from "../../mod.ts";
import { libraryProject, REPO, type Tree } from "../support/project.ts";

const TOOLS = join(REPO, "examples/tools");
const PACKS = join(REPO, "examples/packs");

export const namesIn = (dir: string) => [...Deno.readDirSync(dir)].map(({ name }) => name).sort();

export const manifestsIn = (dir: string) =>
  namesIn(dir).filter((file) => file.endsWith(".clad.toml"))
    .map((file) => file.replace(".clad.toml", "")).sort();

export const NAMES = manifestsIn(TOOLS);
export const PACK_NAMES = manifestsIn(PACKS);

interface Variant {
  /** Another folder to take the manifests from. */
  manifests?: string;
  /** More tables for toolclad.toml. */
  config?: string | ((dir: string) => string);
  /** Stands in for each call. */
  call?: (toolbox: Toolbox, name: string, args: object) => Promise<Envelope>;
}

let variant: Variant = {};

/** Changes every bench that is opened before the end of the `using` block. */
export function withVariant(changes: Variant) {
  const before = variant;
  variant = changes;
  return { [Symbol.dispose]: () => void (variant = before) };
}

export function manifestText(name: string) {
  const dir = variant.manifests ?? (PACK_NAMES.includes(name) ? PACKS : TOOLS);
  return Deno.readTextFileSync(join(dir, `${name}.clad.toml`));
}

/** No other name resolves, so no look-up leaves this machine. */
const ADDRESSES = { "app.example.com": ["127.0.0.1"], "six.example.com": ["::1"] };

interface Options {
  /** The workspace's files. */
  files?: Tree;
  env?: Record<string, string>;
  /** Changes a manifest as its operator would. */
  edit?: (text: string) => string;
  /** More tables for toolclad.toml, given the project's folder. */
  config?: (dir: string) => string;
}

/** Opens a project with these tools and the examples' scope. Declare it with `await using`. */
export async function openBench(tools: string[], sandbox: boolean, options: Options = {}) {
  const { files = {}, env, edit = (text) => text } = options;
  const project = libraryProject({
    "scope/scope.toml": Deno.readTextFileSync(join(REPO, "examples/scope/scope.toml"))
      .replaceAll('"127.0.0.1/32"', '"127.0.0.1/32", "::1/128"'),
    "outside/private.json": '"not for the agent"',
    "data/.keep": "",
    ...Object.fromEntries(tools.map((n) => [`tools/${n}.clad.toml`, edit(manifestText(n))])),
  }, env);
  const roots = '[roots]\nworkspace = "workspace"\ndata = "data"';
  const tables = [roots, variant.config, options.config]
    .map((part) => typeof part === "function" ? part(project.dir) : part);
  project.write("toolclad.toml", tables.join("\n"));
  const workspace = project.path("workspace");
  Deno.mkdirSync(workspace);
  for (const [name, content] of Object.entries(files)) project.write(`workspace/${name}`, content);
  const resolver = (host: string) => Promise.resolve(ADDRESSES[host] ?? []);
  const toolbox = await openToolbox(project.path("tools"), { sandbox, resolver });
  assert.deepEqual(toolbox.failures().map(({ error }) => error.message), []);

  const { call: standIn } = variant;
  const call = (name: string, args = {}) =>
    standIn?.(toolbox, name, args) ?? toolbox.call(name, args);
  const succeeds = async (name: string, args = {}) => {
    const envelope = await call(name, args);
    assert.equal(envelope.status, "success", JSON.stringify(envelope, null, 2));
    if (sandbox && envelope.argv) assert.equal(envelope.confinement.sandbox, "bubblewrap");
    return envelope;
  };
  const results = async (name: string, args = {}) => (await succeeds(name, args)).results;
  return {
    project,
    workspace,
    sandbox,
    call,
    /** Of a call that must succeed. */
    results,
    /** The results of a call that must succeed with no warning. */
    async exact(name: string, args = {}) {
      const { results, warnings } = await succeeds(name, args);
      assert.equal(warnings, undefined);
      return results;
    },
    /** The results of a call that must succeed with this warning. */
    async warns(name: string, args: object, warning: RegExp) {
      const { results, warnings = [] } = await succeeds(name, args);
      assert.match(warnings.join("\n"), warning);
      return results;
    },
    text: async (name: string, args = {}) => (await results(name, args)).raw_output as string,
    /** The program must run and fail, for this reason. */
    async fails(name: string, args: object, reason: RegExp) {
      const envelope = await call(name, args);
      assert.equal(envelope.status, "error", JSON.stringify(envelope, null, 2));
      assert.match(`${envelope.error}\n${envelope.stderr}`, reason);
    },
    refuses: (name: string, args: object, message: RegExp) =>
      assert.rejects(call(name, args), { name: "ToolCladError", message }),
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

export type Bench = Awaited<ReturnType<typeof openBench>>;

/** Tools that share a fixture. */
export interface Group {
  programs: string[];
  /** The test of each tool, by its name. */
  cases: Record<string, (bench) => Promise<void>>;
  /** Whatever must end with the group goes on `stack`. */
  open(tools: string[], sandbox: boolean, stack: AsyncDisposableStack): Promise<object>;
}

/** Runs a program to make a fixture, and gives its output. */
export function prepare(cwd: string, [program, ...args]: string[], env = {}) {
  const output = new Deno.Command(program, {
    args,
    cwd,
    clearEnv: true,
    env: { PATH: "/usr/local/bin:/usr/bin:/bin", ...env },
  }).outputSync();
  assert.ok(output.success, new TextDecoder().decode(output.stderr));
  return new TextDecoder().decode(output.stdout).trim();
}

/** Names that programs quote, escape or pad, or that look like their separators. */
export const ODD_NAMES = [
  "tab\there",
  'say "hi"',
  "back\\slash\\t",
  " two  spaces ",
  "ab: c, *d",
  "é日本",
];
