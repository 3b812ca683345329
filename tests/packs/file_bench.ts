/** Runs the tests of a pack that works on files twice: here, and through SSH. */
import assert from "node:assert/strict";
import { openToolbox } from "../../mod.ts";
import { manifestText } from "../catalogue/bench.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject } from "../support/project.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";

interface Options {
  /** The `[ssh]` table that leads to the host. Without one, calls run here. */
  ssh?: string;
  sandbox?: boolean;
  /** More tables for the manifest. */
  more?: string;
}

/** A project with one pack, whose roots are all the folder `dir`. Every call is approved. */
export async function openPack(pack: string, { ssh, sandbox, more = "" }: Options = {}) {
  const project = libraryProject({ [`tools/${pack}.clad.toml`]: manifestText(pack) + more });
  const dir = project.path("root");
  Deno.mkdirSync(dir);
  const roots = `roots = { files = "${dir}", logs = "${dir}", workspace = "${dir}" }`;
  project.write("toolclad.toml", ssh ? `${ssh}[hosts.web1]\ntools = ["*"]\n${roots}` : roots);
  const toolbox = await openToolbox(project.path("tools"), { sandbox });
  assert.deepEqual(toolbox.failures().map(({ error }) => error.message), []);

  async function call(command: string, args = {}) {
    const options = { approve: true, ...ssh && { on: ["web1"] } };
    const envelope = await toolbox.call(`${pack}.${command}`, args, options);
    return ssh ? envelope.results.hosts.web1 : envelope;
  }
  return {
    dir,
    project,
    write: (name: string, content: string | Uint8Array, mode?: number) =>
      project.write(`root/${name}`, content, mode),
    read: (name: string) => Deno.readTextFileSync(`${dir}/${name}`),
    /** The results of a call that must succeed, with this warning or with none. */
    async results(command: string, args = {}, warning = /^$/) {
      const envelope = await call(command, args);
      assert.equal(envelope.status, "success", JSON.stringify(envelope, null, 2));
      assert.match(envelope.warnings?.join("\n") ?? "", warning);
      return envelope.results;
    },
    /** The call must be refused or fail, for this reason. */
    async fails(command: string, args: object, reason: RegExp) {
      const { status, error, stderr } = await call(command, args)
        .catch(({ message }) => ({ status: "refused", error: message }));
      assert.notEqual(status, "success");
      assert.match(`${JSON.stringify(error)}\n${stderr}`, reason);
    },
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

export type PackBench = Awaited<ReturnType<typeof openPack>>;

/** Each case starts in an empty root. */
export function testPack(
  pack: string,
  programs: string[],
  cases: Record<string, (bench: PackBench) => Promise<void>>,
) {
  async function runAll(t: Deno.TestContext, ssh?: string) {
    await using bench = await openPack(pack, { ssh });
    for (const [name, body] of Object.entries(cases)) {
      Deno.removeSync(bench.dir, { recursive: true });
      Deno.mkdirSync(bench.dir);
      await t.step(name, () => body(bench));
    }
  }
  testWith(programs, `the ${pack} pack, here`, (t) => runAll(t));
  testWithSshd(programs, `the ${pack} pack, on a host`, async (t) => {
    await using sshd = await startSshd();
    await runAll(t, sshd.toml);
  });
}
