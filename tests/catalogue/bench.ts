/** A project that holds the catalogue, for running its manifests against the real programs. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { openToolbox } from "../../mod.ts";
import { libraryProject, REPO, type Tree } from "../support/project.ts";

const TOOLS = join(REPO, "examples/tools");

export const NAMES = [...Deno.readDirSync(TOOLS)].map(({ name }) => name)
  .filter((file) => file.endsWith(".clad.toml")).map((file) => file.replace(".clad.toml", ""))
  .sort();

export const manifestText = (name: string) =>
  Deno.readTextFileSync(join(TOOLS, `${name}.clad.toml`));

/** No other name resolves, so no look-up leaves this machine. */
const ADDRESSES = { "app.example.com": ["127.0.0.1"] };

interface Options {
  /** The workspace's files. */
  files?: Tree;
  env?: Record<string, string>;
  /** Changes a manifest as its operator would. */
  edit?: (text: string) => string;
}

/** Opens a project with these tools and the examples' scope. Declare it with `await using`. */
export async function openBench(tools: string[], sandbox: boolean, options: Options = {}) {
  const { files = {}, env, edit = (text) => text } = options;
  const project = libraryProject({
    "toolclad.toml": '[roots]\nworkspace = "workspace"\ndata = "data"',
    "scope/scope.toml": Deno.readTextFileSync(join(REPO, "examples/scope/scope.toml")),
    "outside/private.json": '"not for the agent"',
    "data/.keep": "",
    ...Object.fromEntries(tools.map((n) => [`tools/${n}.clad.toml`, edit(manifestText(n))])),
  }, env);
  const workspace = project.path("workspace");
  Deno.mkdirSync(workspace);
  for (const [name, content] of Object.entries(files)) project.write(`workspace/${name}`, content);
  const resolver = (host: string) => Promise.resolve(ADDRESSES[host] ?? []);
  const toolbox = await openToolbox(project.path("tools"), { sandbox, resolver });
  assert.deepEqual(toolbox.failures().map(({ error }) => error.message), []);

  const results = async (name: string, args = {}) => {
    const envelope = await toolbox.call(name, args);
    assert.equal(envelope.status, "success", JSON.stringify(envelope, null, 2));
    if (sandbox && envelope.argv) assert.equal(envelope.confinement.sandbox, "bubblewrap");
    return envelope.results;
  };
  return {
    project,
    workspace,
    sandbox,
    call: (name: string, args = {}) => toolbox.call(name, args),
    /** Of a call that must succeed. */
    results,
    text: async (name: string, args = {}) => (await results(name, args)).raw_output as string,
    /** The program must run and fail, for this reason. */
    async fails(name: string, args: object, reason: RegExp) {
      const envelope = await toolbox.call(name, args);
      assert.equal(envelope.status, "error", JSON.stringify(envelope, null, 2));
      assert.match(envelope.stderr, reason);
    },
    refuses: (name: string, args: object, message: RegExp) =>
      assert.rejects(toolbox.call(name, args), { name: "ToolCladError", message }),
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

export const namesIn = (dir: string) => [...Deno.readDirSync(dir)].map(({ name }) => name).sort();
