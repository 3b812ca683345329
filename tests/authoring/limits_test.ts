import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";
import { cli } from "../support/cli.ts";
import { tempProject } from "../support/project.ts";

const manifest = (body: string) => `[tool]\nname = "t"\ndispatch = "callback"\n${body}\n`;
const arg = (keys: string, name = "a") => `[args.${name}]\ntype = "string"\n${keys}\n`;
const names = (count: number) => Array.from({ length: count }, (_, index) => `a${index}`);

const AT_LOAD: [what: string, limit: number, text: (size: number) => string][] = [
  ["file size", 2 ** 20, (size) => manifest("#").trimEnd().padEnd(size, "x")],
  ["arguments", 256, (size) => manifest(names(size).map((name) => arg("", name)).join(""))],
  ["max_length", 4 * 2 ** 20, (size) => manifest(arg(`max_length = ${size}`))],
  ["max_items", 10_000, (size) => manifest(arg(`list = true\nmax_items = ${size}`))],
  ["a pattern", 8192, (size) => manifest(arg(`pattern = "${"a".repeat(size)}"`))],
  ["a timeout", 2_000_000, (size) => manifest(`timeout_seconds = ${size}`)],
];

for (const [what, limit, text] of AT_LOAD) {
  Deno.test(`the limit on ${what} is ${limit}, and is named`, () => {
    assert.equal(compileManifest(text(limit)).manifest.tool.name, "t");
    assert.throws(() => compileManifest(text(limit + 1)), new RegExp(`\\b${limit}\\b`));
  });
}

Deno.test("nesting through dotted keys meets the limit too", () => {
  const text = manifest(`[output.schema${".items".repeat(5000)}]`);
  assert.throws(() => compileManifest(text), /limit of 64/);
});

Deno.test("the limits on a call are named", async () => {
  using project = tempProject({
    "t.clad.toml": manifest(arg("") + arg("list = true\nmax_items = 3", "b")),
  });
  const call = (args: object) =>
    cli(project, ["test", "t.clad.toml", "--args-json", "-"], { stdin: JSON.stringify(args) });
  const [fits, ...refused] = await Promise.all([
    call({ a: "é".repeat(16_384), b: names(3) }),
    call({ a: `${"é".repeat(16_384)}x` }),
    call({ b: names(4) }),
    call(Object.fromEntries(names(257).map((name) => [name, 1]))),
    call({ a: "x".repeat(16 * 2 ** 20) }),
  ]);
  assert.equal(fits.code, 0, fits.stderr);
  const limits = refused.map(({ stderr }) => /limit\w* (?:of|to) (\d+)/.exec(stderr)?.[1]);
  assert.deepEqual(limits, ["32768", "3", "256", "16777216"]);
});
