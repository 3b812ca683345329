import assert from "node:assert/strict";
import { compileManifest } from "../../../src/manifest/compile.ts";
import { cli } from "../../support/cli.ts";
import { argsToml, commandToml, httpToml } from "../../support/manifests.ts";
import { tempProject } from "../../support/project.ts";

const customTypes = { word: { base: "string", pattern: "a+" }, odd: { base: "string", min: 1 } };
const toml = (keys: string) =>
  commandToml(["echo", "{v}"], { args: argsToml({ v: `description = "A value", ${keys}` }) });
const warned = (text: string) =>
  compileManifest(text, { customTypes }).warnings.map(({ key }) => key!.split(".").at(-1));

Deno.test("a key with no effect on its argument is a warning at load", () => {
  const rows = {
    'type = "string", min = 1, max = 2': ["min", "max"],
    'type = "integer", min_float = 0.5': ["min_float"],
    'type = "number", min = 1, min_float = 2': ["min"],
    'type = "integer", clamp = true': ["clamp"],
    'type = "string", schemes = ["https"]': ["schemes"],
    'type = "path", block_internal = true': ["block_internal"],
    'type = "enum", allowed = ["a"], pattern = "a"': ["pattern"],
    'type = "boolean", reject_pattern = "a"': ["reject_pattern"],
    'type = "string", pattern_description = "Short."': ["pattern_description"],
    'type = "port", allow_leading_dash = true, allow_whitespace = true': [
      "allow_leading_dash",
      "allow_whitespace",
    ],
    'type = "url", allow_underscore = true, allow_leading_at = true': [
      "allow_underscore",
      "allow_leading_at",
    ],
    'type = "string", follow_link = false': ["follow_link"],
    'type = "literal_text", sanitize = ["injection"]': ["sanitize"],
    'type = "word", pattern = "b"': ["pattern"],
    'type = "odd"': ["min"],
    // These say what is so.
    'type = "string", sanitize = ["injection"], clamp = false, block_internal = false': [],
    'type = "literal_text", allow_whitespace = true': [],
    'type = "port", min = 1024, clamp = true': [],
    'type = "word", pattern = "a+"': [],
  };
  for (const [keys, expected] of Object.entries(rows)) {
    assert.deepEqual(warned(toml(keys)).sort(), expected.sort(), keys);
  }
  const args = argsToml({ v: 'type = "string", block_internal = true' });
  assert.deepEqual(warned(httpToml("https://example.com/{v}", { args })), []);
});

Deno.test("run shows such a warning, and validate --strict fails on it, once", async () => {
  using project = tempProject({
    "tools/probe.clad.toml": toml('type = "boolean", max = 3, pattern = "true"'),
  });
  const [run, strict] = await Promise.all([
    cli(project, ["run", "probe"]),
    cli(project, ["validate", "--strict", "--json"]),
  ]);
  assert.equal(run.code, 0);
  assert.match(run.stderr, /max has no effect on argument 'v': the type boolean ignores it/);
  assert.equal(strict.code, 1);
  assert.deepEqual(strict.json.error.problems.map(({ key }) => key), [
    "args.v.max",
    "args.v.pattern",
  ]);
});
