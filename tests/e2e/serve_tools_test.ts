/** What is listed, and the shapes that calls return. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { CLIENTS, connectStdio } from "../support/mcp_client.ts";
import { eventually, REPO } from "../support/project.ts";
import { manifest, serveProject, WORD } from "./serve_fixture.ts";

const UPSTREAM = `${REPO}/tests/backends/mcp/scripted_server.ts`;
const HOSTS = 'required = ["hosts"]\nadditionalProperties = false\nproperties.hosts.type = "array"';
const OPTIONS = `[args.port]
type = "port"
default = 80
[args.on]
type = "boolean"
default = false
[args.mode]
type = "enum"
allowed = ["fast", "slow"]
default = "slow"`;
const CONSTRAINED = `[args.url]
type = "url"
required = true
[args.code]
type = "string"
pattern = '(?i)\\pL{2}'
required = true
[args.level]
type = "enum"
allowed = [1, 2]
required = true`;

function session(name: string, command: string) {
  return `[tool]
name = "${name}"
version = "1.0.0"
description = "A session"
binary = "cat"
mode = "session"
[session]
startup_command = "cat"
ready_pattern = "> "
[session.commands.${command}]
description = "A command"
pattern = "^SELECT 1$"
[output]
format = "text"
[output.schema]
type = "object"
`;
}

const served = async (mcp) =>
  (await mcp.tools()).map(({ name }) => name).filter((name) => !/^toolclad_(r|w|c)/.test(name));

for (const client of CLIENTS) {
  Deno.test(`every shape fits a strict output schema, for the ${client} client`, async () => {
    const strict = { format: "json", schema: HOSTS };
    using project = serveProject({
      "tools/slow.clad.toml": manifest("slow", ["sleep", "60"], {
        ...strict,
        tool: "timeout_seconds = 1",
      }),
      "tools/proxy.clad.toml": manifest("proxy", ["none"], strict)
        .replace(/\[command\]\n.*/, '[mcp]\nserver = "undeclared"\ntool = "scan"'),
      "tools/wrong.clad.toml": manifest("wrong", ["echo", "[]"], strict),
      "tools/many.clad.toml": manifest("many", ["./bin/many"], strict)
        .replace("[output]\n", "[output]\nenvelope = false\n"),
    });
    project.write("bin/many", '#!/bin/sh\necho "{\\"hosts\\":[$(seq -s, 1 2000)]}"', 0o755);
    await using mcp = await connectStdio(project, ["--max-result-bytes", "2048"], { client });
    const [slow, wrong, many] = await Promise.all(
      ["slow", "wrong", "many"].map((n) => mcp.call(n)),
    );
    assert.deepEqual([slow.isError, slow.data.status], [true, "timeout"]);
    assert.deepEqual([wrong.isError, wrong.data.status], [true, "schema_error"]);
    const preview = await mcp.call("proxy");
    assert.deepEqual([preview.isError, preview.data.status], [undefined, "delegation_preview"]);
    assert.ok(many.data.status === "success" && many.text.length <= 2048);

    const { result_handle } = many.data;
    const read = (args) => mcp.call("toolclad_read_result", { result_handle, ...args });
    assert.equal((await read({ query: "hosts[-2:]" })).data.text, "[1999,2000]");
    assert.match((await read({ search: ",1234," })).data.matches[0].text, /1233,1234,1235/);
    assert.equal((await read({ offset: "2", length: 5, query: null })).data.text, "hosts");
    assert.match((await read({ offset: -1 })).text, /'offset' must be a whole number/);
    assert.match((await read({ result_handle: "0" })).text, /^Refused \(not_found\)/);
  });
}

Deno.test("arguments and their schema suit a model", async (t) => {
  using project = serveProject({
    "tools/options.clad.toml": manifest("options", ["echo", "{port}", "{on}", "{mode}"], {
      args: OPTIONS,
      tool: "read_only = true\nidempotent = false",
    }),
    "tools/picky.clad.toml": manifest("picky", ["echo", "{url}", "{code}", "{level}"], {
      args: CONSTRAINED,
    }),
  });
  await using mcp = await connectStdio(project);
  const tools = Object.fromEntries((await mcp.tools()).map((tool) => [tool.name, tool]));

  await t.step("loose values are converted, and defaults apply", async () => {
    const output = async (args) => (await mcp.call("options", args)).data.results.raw_output;
    assert.equal(await output({ port: "443", on: "true", mode: null }), "443 true slow\n");
    assert.equal(await output(undefined), "80 false slow\n");
    assert.match((await mcp.call("count", { to: 2 ** 53 + 2 })).text, /invalid_arguments/);
  });

  await t.step(
    "what the model APIs reject is left out of the schema, and still enforced",
    async () => {
      const { url, code, level } = tools.picky.inputSchema.properties;
      assert.deepEqual([url.format, code.pattern], [undefined, undefined]);
      assert.ok((level.enum ?? []).every((value) => typeof value === "string"));
      const args = { url: "https://example.com/", code: "ab", level: 2 };
      assert.equal((await mcp.call("picky", args)).data.status, "success");
      for (const change of [{ url: "no" }, { code: "a1" }, { level: 3 }]) {
        assert.match((await mcp.call("picky", { ...args, ...change })).text, /invalid_arguments/);
      }
    },
  );

  await t.step("annotations claim only what is declared", () => {
    assert.deepEqual(tools.options.annotations, { readOnlyHint: true, idempotentHint: false });
    assert.equal(tools.echo.annotations, undefined);
  });

  await t.step("an unknown tool gets a suggestion", async () => {
    assert.match((await mcp.call("ecoh")).text, /^Refused \(unknown_tool\).*did you mean 'echo'/);
  });
});

Deno.test("a tool that cannot be served is reported, and the others load", async () => {
  using project = serveProject({
    "tools/psql.clad.toml": session("psql", "select"),
    "tools/db.clad.toml": session("db", "select"),
    "tools/twin.clad.toml": manifest("db__select", ["true"]),
    "tools/long.clad.toml": session("l".repeat(40), "c".repeat(40)),
    "tools/own.clad.toml": manifest("toolclad_mine", ["true"]),
    "tools/broken.clad.toml": "[tool",
    "tools/back.clad.toml":
      '[tool]\nname = "back"\nversion = "1.0.0"\ndescription = "d"\ndispatch = "callback"\n',
    "tools/old.clad.toml": manifest("old", ["echo"], { args: WORD })
      .replace(/exec = .*/, 'template = "echo {word}"'),
  });
  await using mcp = await connectStdio(project);
  assert.deepEqual(await served(mcp), ["count", "echo", "hold", "mark", "old", "psql__select"]);
  assert.equal((await mcp.call("old", { word: "x" })).data.status, "success");
  const files = mcp.logs("load_failed").map(({ file }) => /(\w+)\.clad/.exec(file)[1]);
  assert.deepEqual(files.sort(), ["broken", "db", "long", "own", "twin"]);
  const warnings = mcp.logs("warning").map(({ message }) => message).join("\n");
  assert.match(warnings, /'back' is not served/);
  assert.match(warnings, /deprecated/);
  assert.match(warnings, /temporary folder/);
});

Deno.test("a filtered tool is neither listed nor callable, and the attempt is recorded", async () => {
  using project = serveProject({ "tools/psql.clad.toml": session("psql", "select") });
  const filters = ["--only", "*o*,psql", "--only", "typo", "--except", "h?ld"];
  await using mcp = await connectStdio(project, [...filters, "--principal", "ana"]);
  assert.deepEqual(await served(mcp), ["count", "echo", "psql__select"]);
  assert.match((await mcp.call("hold", { word: "a" })).text, /unknown_tool/);
  assert.match(mcp.stderr(), /the filter 'typo' matches no tool/);
  const ledger = (await cli(project, ["evidence", "list"])).stdout;
  assert.match(ledger, /^(?=.*hold)(?=.*ana)(?=.*refused)/m);
});

Deno.test("a proxied server's progress reaches the client", async () => {
  using project = serveProject({
    "tools/proxy.clad.toml": manifest("proxy", ["none"], { args: WORD.replace("word", "act") })
      .replace(/\[command\]\n.*/, '[mcp]\nserver = "up"\ntool = "any"'),
  });
  const upstream = [Deno.execPath(), "run", "-A", "--no-config", UPSTREAM, project.path("log")];
  project.write("toolclad.toml", `[mcp.servers.up]\nexec = ${JSON.stringify(upstream)}\n`);
  await using mcp = await connectStdio(project);
  const stop = new AbortController();
  const notices = [];
  const onprogress = (notice) => notices.push(notice);
  const call = mcp.call("proxy", { act: "hang" }, { onprogress, signal: stop.signal });
  const { progress, total } = await eventually(() => notices.find(({ total }) => total));
  stop.abort();
  await assert.rejects(call);
  assert.deepEqual([progress, total], [1, 2]);
});

Deno.test("an image that is sent beside the envelope still fits the output schema", async () => {
  const schema = 'properties.image.properties.data = { type = "string", pattern = "[A-Z]+" }';
  using project = serveProject({
    "tools/shot.clad.toml": manifest("shot", ["./bin/shot"], { format: "json", schema }),
  });
  const results = JSON.stringify({ image: { mime_type: "image/png", data: "AAAA" } });
  project.write("bin/shot", `#!/bin/sh\necho '${results}'`, 0o755);
  await using mcp = await connectStdio(project);
  assert.equal((await mcp.call("shot")).content[1].data, "AAAA");
});
