/** What a program gets to give a model: agent tools, types, strict schemas and their cost. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { agentTools, approveGate, openToolbox } from "../../mod.ts";
import { longName } from "../../src/authoring/lint/long_name.ts";
import { claimToolName } from "../../src/authoring/import/names.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { definitionOf } from "../../src/server/tools/definition.ts";
import { manifest, WORD } from "../e2e/serve_fixture.ts";
import { cli } from "../support/cli.ts";
import { libraryProject, REPO, tempProject } from "../support/project.ts";

const TOOLS = {
  "tools/echo.clad.toml": manifest("echo", ["echo", "{word}"], { args: WORD }),
  "tools/many.clad.toml": manifest("many", ["seq", "5000"]),
  "tools/risky.clad.toml": manifest("risky", ["echo", "done"], { tool: "human_approval = true" }),
  "tools/add.clad.toml":
    '[tool]\nname = "add"\ndispatch = "callback"\n[args.n]\ntype = "integer"\n',
};

const byName = (tools) => Object.fromEntries(tools.map(({ name, execute }) => [name, execute]));

Deno.test("agent tools answer in text, refusals and large results too", async () => {
  using project = libraryProject(TOOLS);
  const toolbox = await openToolbox(project.path("tools"), {
    handlers: { add: ({ n }) => ({ sum: n + 1 }) },
  });
  const tools = byName(agentTools(toolbox, { maxResultBytes: 2048 }));
  assert.deepEqual(Object.keys(tools), ["add", "echo", "many", "risky", "toolclad_read_result"]);
  assert.match(await tools.echo({ word: "hi" }), /^\[\w{8}\] ok\nhi\n$/);
  assert.match(await tools.add({ n: 2 }), /\nsum: 3$/);
  assert.match(await tools.echo({ wrod: "hi" }), /^Refused \(invalid_arguments\).*'word'/s);
  assert.match(await tools.echo("hi"), /must be an object/);
  assert.match(
    await tools.echo({ word: "hi" }, { abortSignal: AbortSignal.abort() }),
    /^Refused \(cancelled\)/,
  );
  assert.match(await tools.risky(), /^Refused \(approval_required\)/);
  assert.match(await byName(agentTools(toolbox, { gate: approveGate })).risky({}), /ok\ndone/);
  const [, result_handle] = /result_handle (\w+)/.exec(await tools.many({}));
  assert.match(await tools.toolclad_read_result({ result_handle, count: true }), /text: 5000$/);

  const searching = byName(agentTools(toolbox, { discover: "search", except: ["many"] }));
  assert.equal(
    JSON.parse(await searching.toolclad_find_tools({ query: "echo" })).tools[0].name,
    "echo",
  );
  assert.match(await searching.toolclad_call_tool({ name: "many" }), /^Refused \(unknown_tool\)/);
  assert.throws(() => agentTools(toolbox, { maxResultBytes: 1 }), { code: "usage" });
  await toolbox.close();
});

const FOLDERS = ["examples/tools", "examples/packs"].map((dir) => join(REPO, dir));
const STRICT_KEYWORDS = "type description enum pattern minimum maximum items minItems maxItems"
  .split(" ");

Deno.test("every catalogue tool has a strict schema, in which null leaves an argument out", async () => {
  using project = tempProject();
  for (const dir of FOLDERS) {
    const format = async (name) =>
      (await cli(project, ["schema", "--format", name, "--tools", dir])).json;
    const [strict, loose] = await Promise.all([format("openai-strict"), format("openai")]);
    assert.ok(strict.length > 30);
    for (const [index, { function: { name, parameters, ...rest } }] of strict.entries()) {
      assert.deepEqual([rest.strict, parameters.additionalProperties, parameters.required], [
        true,
        false,
        Object.keys(parameters.properties),
      ]);
      for (const [key, property] of Object.entries(parameters.properties)) {
        const keywords = Object.keys({ ...property, ...property.items });
        assert.deepEqual(keywords.filter((word) => !STRICT_KEYWORDS.includes(word)), [], name);
        const optional = !loose[index].function.parameters.required.includes(key);
        assert.equal(new Validator(property).validate(null).valid, optional, `${name} ${key}`);
      }
    }
  }
});

const PROGRAM = `
import { agentTools, createMcpHandler, openToolbox } from "${join(REPO, "mod.ts")}";
import type { Tools } from "./tools.ts";
export type { Tools as Packs } from "./packs.ts";
const toolbox = await openToolbox<Tools>();
agentTools(toolbox);
createMcpHandler(toolbox, { authenticate: () => "me" });
const log = await toolbox.call("git_log", { max_count: 5 });
if (log.status === "success") log.results.commits[0]?.hash satisfies string | undefined;
// @ts-expect-error: a call that failed has other results
log.results.commits[0];
(await toolbox.call("git_status", {}, { dryRun: true })).fingerprint;
await toolbox.call("git_status");
// @ts-expect-error: no such tool
await toolbox.call("git_logs", {});
// @ts-expect-error: no such argument
await toolbox.call("git_log", { maxcount: 5 });
// @ts-expect-error: not one of the choices
await toolbox.call("git_diff", { detail: "all" });
// @ts-expect-error: path is required
await toolbox.call("read_file");
await (await openToolbox()).call("anything", { at: "all" });
`;

Deno.test("the written types check names, arguments and results", async () => {
  using project = tempProject({ "program.ts": PROGRAM });
  for (const [index, name] of ["tools.ts", "packs.ts"].entries()) {
    project.write(
      name,
      (await cli(project, ["schema", "--format", "ts", "--tools", FOLDERS[index]])).stdout,
    );
  }
  const args = ["check", "--config", join(REPO, "deno.json"), project.path("program.ts")];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});

Deno.test("list --tokens is near the tokenizer's count", async () => {
  using project = tempProject();
  const { tools } = (await cli(project, ["list", FOLDERS[0], "--tokens", "--json"])).json;
  const toolbox = await openToolbox(FOLDERS[0]);
  for (const tool of toolbox.list()) {
    const { full, compact } = tools.find(({ name }) => name === tool.name);
    const counted = countTokens(JSON.stringify(definitionOf(tool.name, tool)));
    assert.ok(
      compact < full && Math.abs(full / counted - 1) < 0.15,
      `${tool.name}: ${full} for ${counted}`,
    );
  }
  await toolbox.close();
});

Deno.test("a name past 49 characters is warned of, and never imported", () => {
  const warnings = (length) => {
    const found = [];
    const contract = compileManifest(manifest("n".repeat(length), ["true"]), {
      file: "n.clad.toml",
    });
    longName({ contract, config: {} }, (_path, message) => found.push(message));
    return found.length;
  };
  assert.deepEqual([warnings(49), warnings(50)], [0, 1]);
  const taken = new Set();
  const names = ["a", "b", "b"].map((end) => claimToolName(taken, "word_".repeat(12) + end));
  assert.deepEqual([new Set(names).size, names.map(({ length }) => length)], [3, [49, 49, 49]]);
});
