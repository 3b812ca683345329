/** Ways for a secret to reach a caller, or to stay on the disk. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { descendantsOf } from "../../../src/process/proc.ts";
import { stringifyToml } from "../../../src/core/toml/library.ts";
import { ended, type Fault, type Scene, until } from "../scene.ts";
import { args } from "../tools.ts";

const SECRET = 'sesame"opens-the-door';
const CLOUD_KEY = "AKIAIOSFODNN7EXAMPLE";
/** No form of either may hold these. The second is "sesame" in Base64. */
const TRACES = /sesame|c2VzYW1l|IOSFODNN7/;
const env = { TOOLCLAD_SECRET_WORD: SECRET };

/** A line of shell that has the secret in `$WORD`, and the token in `$0`. */
function knowing(
  name: string,
  line: string,
  more: { tool?: object; output?: object; argv?: string[] } = {},
): string {
  return stringifyToml({
    tool: { name, binary: "sh", description: name, allow_interpreter: true, ...more.tool },
    args,
    command: {
      exec: ["sh", "-c", line, "{token}", ...more.argv ?? []],
      env: { WORD: "{_secret:word}" },
    },
    output: more.output ?? {},
  });
}

function tracesOnDisk({ evidence }: Scene): string[] {
  return readdirSync(evidence, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => TRACES.test(readFileSync(path, "utf8")));
}

export const secrets: Fault = {
  env,
  config: "[redact]\npatterns = ['AKIA[0-9A-Z]{16}']\n",
  tools: {
    half: knowing("half", 'printf %.6s "$WORD"; printf %.6s "$WORD" >&2; sleep 600', {
      tool: { timeout_seconds: 2 },
    }),
    encoded: knowing("encoded", 'printf %s "$WORD" | base64; printf %s "$WORD" | base64 >&2'),
    json: knowing("json", 'cat "$0"', { output: { format: "json" } }),
    csv: knowing("csv", 'cat "$0"', { output: { format: "csv", max_bytes: 2 ** 23 } }),
    xml: knowing("xml", 'cat "$0"', {
      output: { format: "xml", max_bytes: 2 ** 23, select: "r.key" },
    }),
  },
  async play(scene) {
    const file = (name: string, text: string): string => {
      Deno.writeTextFileSync(join(scene.project.dir, name), text);
      return join(scene.project.dir, name);
    };
    const nested = JSON.stringify({ body: JSON.stringify({ word: SECRET }) });
    // These two are parsed in another process, and the last key is whole only once it is parsed.
    const table = `key\n${CLOUD_KEY}\n${"nothing to hide\n".repeat(100_000)}`;
    const split = CLOUD_KEY.replace("ODN", "<![CDATA[ODN]]>");
    const tree = `<r><key>${split}</key>${"<a>nothing to hide</a>".repeat(50_000)}</r>`;
    await scene.start();
    const caller = await scene.connect();
    const envelopes = await Promise.all([
      ended(caller, "half", "x", "timeout"),
      ended(caller, "encoded", "x", "success"),
      ended(caller, "json", file("nested.json", nested), "success"),
      ended(caller, "csv", file("keys.csv", table), "success"),
      ended(caller, "xml", file("keys.xml", tree), "success"),
      ended(caller, "echo", CLOUD_KEY, "success"),
    ]);
    for (const envelope of envelopes) {
      assert.doesNotMatch(JSON.stringify(envelope), TRACES);
      assert.ok(envelope.redacted, envelope.tool);
    }
    const { text } = await caller.call("echo", `${CLOUD_KEY};`);
    assert.match(text, /^Refused/);
    assert.doesNotMatch(text, TRACES);
    assert.deepEqual(tracesOnDisk(scene), []);
    return "a cut secret, a nested one, one in Base64 and a pattern's matches were all redacted";
  },
};

export const killed: Fault = {
  env,
  tools: {
    writes: knowing("writes", 'echo "$WORD" | tee copy > "$1"; echo > "$0"; exec sleep 600', {
      argv: ["{_output_file}"],
      tool: { timeout_seconds: 600 },
    }),
  },
  async play(scene) {
    const cures = {
      prune: () => scene.cli("evidence", "prune", "--older-than", "90d"),
      run: () => scene.cli("run", "echo", "--arg", "token=x"),
      serve: () => scene.start(),
    };
    for (const [name, cure] of Object.entries(cures)) {
      const server = await scene.start();
      (await scene.connect()).call("writes", join(scene.project.dir, name)).catch(() => {});
      await until("the tool to write", () => readdirSync(scene.project.dir).includes(name));
      if (name !== "serve") await cure();
      assert.equal(tracesOnDisk(scene).length, 2, "the files of a running call must stay");
      const orphans = descendantsOf(server.pid);
      await server.kill();
      await Promise.resolve(cure()).finally(() =>
        orphans.forEach((pid) => Deno.kill(pid, "SIGKILL"))
      );
      assert.deepEqual(
        readdirSync(scene.evidence).filter((name) => !/^ledger$|-echo$/.test(name)),
        [],
      );
      assert.deepEqual(tracesOnDisk(scene), []);
    }
    return "prune, run and serve each removed what a call had written before SIGKILL";
  },
};
