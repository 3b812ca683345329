import assert from "node:assert/strict";
import { join } from "node:path";
import { loadCustomTypes, loadManifest, loadScopeFile, tokenizeTemplate } from "../../mod.ts";
import { parseInput } from "../../src/cli/arguments.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { parseToml } from "../../src/core/toml/parse.ts";
import { loadPolicies } from "../../src/policy/cedar/policies.ts";
import { REPO, tempProject } from "../support/project.ts";
import { BLOCKS, blocksOf } from "./blocks.ts";

Deno.test("every block is of a kind that is checked here, or plain text", () => {
  const known = ["toml", "cedar", "json", "ts", "js", "sh", "text"];
  assert.deepEqual(
    BLOCKS.filter(({ language }) => !known.includes(language)).map(({ place }) => place),
    [],
  );
});

Deno.test("TOML examples load as the file that they name", () => {
  for (const { place, code } of blocksOf("toml")) {
    const name = /^# (\S+\.toml)/m.exec(code)?.[1];
    assert.ok(name, `${place} does not name its file`);
    using project = tempProject();
    const file = project.write(name.replace(/^\//, ""), code);
    // A guide may add to a manifest, and the guide's own test then runs the whole.
    const isAddition = place.startsWith("docs/guides/") && !code.includes("\n[tool]\n");
    const load = name.endsWith(".clad.toml") && !isAddition
      ? loadManifest
      : name.endsWith("toolclad.toml")
      ? loadCustomTypes
      : name.endsWith("scope.toml")
      ? loadScopeFile
      : () => parseToml({ text: code }, "invalid_config");
    assert.doesNotThrow(() => load(file), place);
  }
});

Deno.test("Cedar and JSON examples parse", async () => {
  for (const { place, code } of blocksOf("cedar")) {
    using project = tempProject({ "a.cedar": code });
    assert.equal(
      (await loadPolicies({ dir: project.dir, walked: false }))!.error,
      undefined,
      place,
    );
  }
  for (const { place, code } of blocksOf("json")) {
    assert.doesNotThrow(() => JSON.parse(code), place);
  }
});

Deno.test("TypeScript examples type-check against the library", async () => {
  const files = blocksOf("ts").map(({ place, code }) => [
    `${place.replace(/\W/g, "_")}.ts`,
    code.replaceAll('"toolclad"', `"${join(REPO, "mod.ts")}"`).replaceAll(
      '"toolclad/core"',
      `"${join(REPO, "src/core/mod.ts")}"`,
    ),
  ]);
  using project = tempProject(Object.fromEntries(files));
  const args = [
    "check",
    "--config",
    join(REPO, "deno.json"),
    ...files.map(([name]) => project.path(name)),
  ];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});

async function checkCommandLine(line: string, place: string) {
  const words = /(?:^|[|(] ?|^\w+=\S+ |task |\/)toolclad ([^|>#]*)/.exec(line)?.[1];
  if (words === undefined || words.startsWith("--")) return 0;
  const [name, ...rest] = tokenizeTemplate(words.replace(/"\$\(.*/, "x").replaceAll("{", "{{"));
  assert.ok(Object.hasOwn(COMMANDS, name), `${place}: ${line}`);
  const { default: command } = await COMMANDS[name].load();
  assert.doesNotThrow(
    () => parseInput(rest, command, () => new AbortController().signal),
    `${place}: ${line}`,
  );
  return 1;
}

Deno.test("command lines, in the docs and in --help, use real subcommands and flags", async () => {
  let checked = 0;
  for (const { place, code } of blocksOf("sh")) {
    for (const line of code.replaceAll("\\\n", " ").split("\n")) {
      checked += await checkCommandLine(line.trim(), place);
    }
  }
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const { examples } = (await load()).default;
    assert.ok(examples.length > 0, name);
    for (const line of examples) checked += await checkCommandLine(line, `${name} --help`);
  }
  assert.ok(checked > 60);
});
