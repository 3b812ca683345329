/** Calls a pack whose program talks to a server that the test has started, here or through SSH. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { openToolbox } from "../../../mod.ts";
import { CLUSTER_BIN } from "../../support/cluster.ts";
import { libraryProject, REPO } from "../../support/project.ts";

/** Stands wherever a value must never be shown. */
export const HIDDEN = "hunter2-hunter2";

/** The clients that the tests installed, in place of any that the system has. */
export const RUNTIME = `[runtime]\npath = ["${CLUSTER_BIN}"]\n[runtime.programs]\n` +
  ["kubectl", "helm", "docker"].map((name) => `${name} = "${CLUSTER_BIN}/${name}"\n`).join("");

function* filesIn(dir: string): Generator<string> {
  for (const { name, isDirectory, isFile } of Deno.readDirSync(dir)) {
    if (isDirectory) yield* filesIn(join(dir, name));
    else if (isFile) yield join(dir, name);
  }
}

export function assertNothingShown(text: string, where: string) {
  for (const form of [HIDDEN, btoa(HIDDEN)]) assert.ok(!text.includes(form), `${where}: ${text}`);
}

export function assertNothingStored(evidence: string) {
  const files = [...filesIn(evidence)];
  assert.ok(files.length >= 2, "a ledger and an output");
  for (const file of files) assertNothingShown(Deno.readTextFileSync(file), file);
}

/** `env` leads the program to the test's server. With `ssh`, calls go through that `[ssh]` table. */
export async function openPack(pack: string, env: Record<string, string>, ssh?: string) {
  let text = Deno.readTextFileSync(join(REPO, "examples/packs", `${pack}.clad.toml`));
  if (ssh) {
    text = text.replace(RegExp(`(exec = \\[\\s*")${pack}"`, "g"), `$1${CLUSTER_BIN}/${pack}"`);
  }
  const variables = Object.entries(env).map(([name, value]) => `${name} = "${value}"\n`).join("");
  const project = libraryProject({
    [`tools/${pack}.clad.toml`]: `${text}\n[command.env]\n${variables}`,
    "toolclad.toml": RUNTIME + (ssh ? `${ssh}[hosts.web1]\ntools = ["*"]` : ""),
  });
  const toolbox = await openToolbox(project.path("tools"));
  assert.deepEqual(toolbox.failures().map(({ error }) => error.message), []);

  async function call(command: string, args: object) {
    const options = { approve: true, ...ssh && { on: ["web1"] } };
    const envelope = await toolbox.call(`${pack}.${command}`, { ...args }, options);
    assertNothingShown(JSON.stringify(envelope), command);
    return ssh ? envelope.results.hosts.web1 : envelope;
  }
  return {
    /** The results of a call that must succeed, with this warning or with none. */
    async results(command: string, args = {}, warning = /^$/) {
      const envelope = await call(command, args);
      assert.equal(envelope.status, "success", JSON.stringify(envelope, null, 2));
      assert.match(envelope.warnings?.join("\n") ?? "", warning);
      return envelope.results;
    },
    async fails(command: string, args: object, reason: RegExp) {
      const { status, error } = await call(command, args);
      assert.equal(status, "error");
      assert.match(error, reason);
    },
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      try {
        assertNothingStored(project.evidence);
      } finally {
        project[Symbol.dispose]();
      }
    },
  };
}

export type Pack = Awaited<ReturnType<typeof openPack>>;
