/** Calls the packs as an agent does, and checks what every answer must be. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO, type TempProject } from "../../support/project.ts";

/** Puts packs, unchanged, in a project's tools folder. */
export function addPacks(project: TempProject, names: string[]) {
  for (const name of names) {
    const file = `${name}.clad.toml`;
    project.write(`tools/${file}`, Deno.readFileSync(join(REPO, "examples/packs", file)));
  }
}

/** With `host`, every call is made on that host, and its part of the answer is what counts. */
export function agentOn(session, host?: string) {
  async function send(tool: string, args = {}) {
    const name = tool.replace(".", "__");
    return await session.finish(await session.call(name, host ? { ...args, on: [host] } : args));
  }
  async function envelope(tool: string, args = {}) {
    const { data, text } = await send(tool, args);
    assert.ok(data?.status, `${tool}: ${text}`);
    return host ? data.results.hosts[host] : data;
  }
  return {
    /** The results of a call that succeeds with one matching warning, or with none. */
    async ask(tool: string, args = {}, warning?: RegExp) {
      const answer = await envelope(tool, args);
      const { status, results, warnings = [] } = answer;
      assert.equal(status, "success", `${tool}: ${JSON.stringify(answer).slice(0, 3000)}`);
      assert.equal(warnings.length, warning ? 1 : 0, `${tool}: ${warnings} ${answer.stderr}`);
      if (warning) assert.match(warnings[0], warning);
      return results;
    },
    async fails(tool: string, args, why: RegExp) {
      const { status, error, stderr, results } = await envelope(tool, args);
      assert.equal(status, "error", `${tool}: ${JSON.stringify(results)}`);
      assert.match(`${error}\n${stderr}`, why);
    },
    async refuses(tool: string, args, why: RegExp) {
      const { isError, data, text } = await send(tool, args);
      assert.ok(isError && !data?.scan_id, text);
      assert.match(text, why);
    },
  };
}

export type Agent = ReturnType<typeof agentOn>;

/** Checks the keys that `expected` has, and no others. */
export function assertHas(actual, expected: object) {
  const keys = Object.keys(expected);
  assert.deepEqual(Object.fromEntries(keys.map((key) => [key, actual?.[key]])), expected);
}
