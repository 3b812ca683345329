/** The examples of docs/reference/agents.md, as they are written, each with a scripted model. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { FRAMEWORKS_FOLDER } from "../../scripts/install_frameworks.ts";
import { blocksOf } from "../docs/blocks.ts";
import { testUnless } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";
import { output, staged } from "./staged.ts";

const PACKAGES = join(FRAMEWORKS_FOLDER, "node_modules");
const MISSING = existsSync(PACKAGES) ? [] : ["deno run -A scripts/install_frameworks.ts"];

const COUNT = `[tool]
name = "count"
binary = "wc"
description = "Counts a file's lines"
[args.file]
type = "path"
root = "workspace"
required = true
description = "The file"
[command]
cwd = "workspace"
exec = ["wc", "-l", "{file}"]
[output]
`;

/** Each model makes a call that is refused, then a good one, and then repeats both replies. */
const CALLS = `const calls = [{ file: "../outside" }, { file: "notes.txt" }];`;
const MODELS = {
  "ai": `import { MockLanguageModelV3 } from "ai/test";
    const usage = { inputTokens: {}, outputTokens: {} };
    export const model = new MockLanguageModelV3({ async doGenerate({ prompt }) {
      const replies = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output.value);
      const input = JSON.stringify(calls[replies.length]);
      const part = input
        ? { type: "tool-call", toolCallId: "c" + replies.length, toolName: "count", input }
        : { type: "text", text: replies.join("\\n") };
      return { content: [part], finishReason: { unified: input ? "tool-calls" : "stop" }, usage, warnings: [] };
    } });`,
  "@openai/agents":
    `import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
    export const model = new ScriptedModel([
      ...calls.map((args, n) => [functionCall("count", args, { callId: "c" + n })]),
      modelResponder(({ request }) => [assistantMessage(request.input
        .filter(({ type }) => type === "function_call_result").map(({ output }) => output.text).join("\\n"))]),
    ]);`,
  "langchain": `import { fakeModel } from "@langchain/core/testing";
    import { AIMessage } from "langchain";
    export const model = calls.reduce((model, args) => model.respondWithTools([{ name: "count", args }]), fakeModel())
      .respond((messages) => new AIMessage(messages
        .filter(({ type }) => type === "tool").map(({ content }) => content).join("\\n")));`,
};

function application(files: Record<string, string>, frameworks = true) {
  const project = tempProject({
    "package.json": '{ "type": "module" }',
    "toolclad.toml": '[roots]\nworkspace = "."\n',
    "tools/count.clad.toml": COUNT,
    "notes.txt": "a\nb\nc\n",
    ...files,
  });
  Deno.mkdirSync(project.path("node_modules"));
  Deno.symlinkSync(staged("consumer/node_modules/toolclad"), project.path("node_modules/toolclad"));
  for (const { name } of frameworks ? Deno.readDirSync(PACKAGES) : []) {
    Deno.symlinkSync(join(PACKAGES, name), project.path("node_modules", name));
  }
  const env = { TOOLCLAD_EVIDENCE_DIR: project.evidence, OPENAI_AGENTS_DISABLE_TRACING: "1" };
  const options = {
    cwd: project.dir,
    clearEnv: true,
    env: { ...env, PATH: Deno.env.get("PATH")! },
  };
  return { ...project, node: (...args: string[]) => output(["node", ...args], options) };
}

const EXAMPLES = blocksOf("js").filter(({ page }) => page === "docs/reference/agents.md").map((
  { code },
) => code);

for (const [framework, model] of Object.entries(MODELS)) {
  testUnless(MISSING, `an agent of ${framework} calls a real tool`, async () => {
    const example = EXAMPLES.find((code) => code.includes(`from "${framework}"`))!;
    using app = application({ "agent.js": example, "model.js": CALLS + model });
    assert.match(
      await app.node("agent.js"),
      /^Refused \(invalid_arguments\): .*'file'.*\n.*help: .*\n\[[0-9a-f]{8}\] ok\n3 \S*notes.txt\n/,
    );
  });
}

testUnless(MISSING, "the examples are strict TypeScript too", async () => {
  const files = Object.fromEntries(EXAMPLES.map((code, index) => [`example${index}.ts`, code]));
  assert.equal(EXAMPLES.length, Object.keys(MODELS).length);
  using app = application({ ...files, "model.ts": "export declare const model: any;" });
  const flags = [
    "--strict",
    "--noEmit",
    "--skipLibCheck",
    "--module",
    "node16",
    "--target",
    "es2022",
  ];
  await app.node(join(REPO, "node_modules/typescript/lib/tsc.js"), ...flags, ...Object.keys(files));
});

Deno.test("the package works when an application bundles it", async () => {
  using app = application({
    "policies/all.cedar": "permit (principal, action, resource);",
    "big.xml": `<r>${"<p/>".repeat(150_000)}</r>`,
    "tools/big.clad.toml": COUNT.replace('"count"', '"big"').replaceAll('"wc"', '"cat"')
      .replace('"-l", ', "") + 'format = "xml"\nselect = "length(r.p)"\n',
    "tools/web.clad.toml":
      '[tool]\nname = "web"\n[http]\nurl = "http://127.0.0.1:PORT/"\n[output]\n',
    "app.js": `import { readFileSync, writeFileSync } from "node:fs";
      import { createServer } from "node:http";
      import { openToolbox } from "toolclad";
      const server = createServer((_, reply) => reply.end("served")).listen(0, "127.0.0.1", async () => {
        const manifest = readFileSync("tools/web.clad.toml", "utf8");
        writeFileSync("tools/web.clad.toml", manifest.replace(/:\\w+\\//, ":" + server.address().port + "/"));
        const toolbox = await openToolbox("tools");
        const big = await toolbox.call("big", { file: "big.xml" });
        console.log(big.results.parsed_output, (await toolbox.call("web")).results.raw_output);
        process.exit();
      });`,
  }, false);
  for (const [format, name] of [["esm", "out/app.mjs"], ["cjs", "out/app.cjs"]] as const) {
    const entryPoints = [app.path("app.js")];
    await build({ entryPoints, bundle: true, platform: "node", format, outfile: app.path(name) });
    assert.equal(await app.node(name), "150000 served\n", format);
  }
});
