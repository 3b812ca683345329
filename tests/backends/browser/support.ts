import assert from "node:assert/strict";
import { openToolbox } from "../../../src/toolbox/toolbox.ts";
import { testWith } from "../../support/needs.ts";
import { libraryProject } from "../../support/project.ts";
import { manifest, SCOPE } from "./site.ts";

const NO_PROXIES = Object.fromEntries(
  ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]
    .flatMap((name) => [[name, undefined], [name.toUpperCase(), undefined]]),
);

export const browserTest = (name: string, body: Parameters<typeof testWith>[2]) =>
  testWith(["chromium"], name, body);

/** A toolbox with the tool `web`. Only the `names` given resolve. Use `await using`. */
export async function openWeb(
  settings: Parameters<typeof manifest>[0] = {},
  { files = {}, env = {}, names = {} as Record<string, string[]>, options = {} } = {},
) {
  const project = libraryProject({
    "toolclad.toml": "",
    "tools/web.clad.toml": manifest(settings),
    "scope/scope.toml": SCOPE,
    ...files,
  }, { ...NO_PROXIES, ...env });
  const lookups: string[] = [];
  const resolver = (host: string) => (lookups.push(host), names[host] ?? []);
  const toolbox = await openToolbox(project.dir, { resolver, ...options });
  assert.deepEqual(toolbox.failures().map(({ error }) => error.message), []);
  const call = (command: string, args = {}, options = {}) =>
    toolbox.call(`web.${command}`, args, options);
  return {
    project,
    toolbox,
    lookups,
    call,
    /** The results of a call that must succeed. */
    async ok(command: string, args = {}, options = {}) {
      const envelope = await call(command, args, options);
      assert.equal(envelope.status, "success", `${command}: ${envelope.error}`);
      return envelope.results;
    },
    /** The reason of a call that must fail. */
    async error(command: string, args = {}) {
      const envelope = await call(command, args);
      assert.equal(envelope.status, "error", JSON.stringify(envelope));
      return envelope.error;
    },
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

/** The address on the first line of a snapshot that starts with `start`. */
export function addressOf(snapshot: string, start: string) {
  const line = snapshot.split("\n").find((line) => line.trim().startsWith(start));
  assert.ok(line, `no ${start} in:\n${snapshot}`);
  return line.split(" ").at(-1);
}
