// The format's opening sections, "Array-Based Command Construction", "Dispatch Modes" and
// "Tool-Level Hardening Keys".
import assert from "node:assert/strict";
import {
  buildCommand,
  execute,
  executeMcp,
  generateMcpSchema,
  loadManifestFromString,
  validateArgs,
} from "../../mod.ts";
import { cli } from "../support/cli.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  httpToml,
  refuses,
  refusesToLoad,
  rejects,
  scriptTool,
} from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject, tempProject } from "../support/project.ts";

const TEXT = argsToml({ v: 'type = "string", allow_whitespace = true' });

Deno.test("The Solution: a manifest goes in, the program runs, an envelope comes out", async () => {
  using _project = libraryProject();
  const envelope = await execute(commandTool(["echo", "{v}"], { args: TEXT }), { v: "a b" });
  assert.equal(envelope.status, "success");
  assert.equal(envelope.command, "echo 'a b'");
  assert.deepEqual(envelope.results, { raw_output: "a b\n" });
});

Deno.test("Backends: [mcp] validates, maps fields and only previews", async () => {
  using _project = libraryProject();
  const manifest = loadManifestFromString(
    `[tool]\nname = "q"\n${argsToml({ n: 'type = "integer"', s: 'type = "string"' })}
    [mcp]\nserver = "db"\ntool = "query"\nfield_map = { n = "limit" }\n[output]`,
  );
  for (
    const envelope of [
      await execute(manifest, { n: "5", s: "x" }),
      executeMcp(manifest, { n: "5", s: "x" }),
    ]
  ) {
    assert.equal(envelope.status, "delegation_preview");
    assert.equal(envelope.command, "mcp://db/query");
    assert.deepEqual(envelope.mapped_args, { limit: 5, s: "x" });
  }
  refuses(() => executeMcp(manifest, { n: "x" }), "invalid_arguments", /integer/);
});

for (
  const [mode, section, command] of [
    [
      "session",
      'startup_command = "psql"\nready_pattern = "> $"\n[session.commands.show]\npattern = "SHOW .+"',
      "show",
    ],
    ["browser", "[browser.commands.snapshot]", "snapshot"],
  ]
) {
  Deno.test(`Backends: [${mode}] validates and gives schemas, and a single call is refused`, async () => {
    const manifest = loadManifestFromString(
      `[tool]\nname = "t"\n[${mode}]\n${section}\ndescription = "d"\n[output]`,
    );
    assert.equal(manifest.tool.mode, mode);
    assert.deepEqual(generateMcpSchema(manifest).commands?.map(({ name }) => name), [
      `t.${command}`,
    ]);
    const message = new RegExp(
      `^${mode} mode is parsed but not yet executable in the reference implementation.*toolclad session t`,
    );
    await rejects(execute(manifest, {}), "not_executable", message);
  });
}

Deno.test("Array-Based Command Construction: one entry for each element, and {{ }} for braces", () => {
  const manifest = commandTool(["echo", "\\n%{{http_code}}", "{v}", "--v={v}", "", "{ not-one }"], {
    args: TEXT,
  });
  assert.deepEqual(buildCommand(manifest, { v: "a b" }).argv, [
    "echo",
    "\\n%{http_code}",
    "a b",
    "--v=a b",
    "",
    "{ not-one }",
  ]);
});

Deno.test("Array-Based Command Construction: template is compiled to exec, warns, and allows no whitespace", async () => {
  const text =
    `[tool]\nname = "t"\nbinary = "echo"\n${TEXT}\n[command]\ntemplate = "echo 'x y' {v}"\n[output]`;
  using project = tempProject({
    "t.clad.toml": text,
    "quoted.clad.toml": text.replace("{v}", "'{v}'"),
  });
  const dry = await cli(project, ["test", "t.clad.toml", "--arg", "v=a", "--json"]);
  assert.deepEqual(dry.json.argv, ["echo", "x y", "a"]);
  assert.equal(dry.stderr.match(/warning: \[command\] template is deprecated/g)?.length, 1);
  assert.match(
    (await cli(project, ["test", "t.clad.toml", "--arg", "v=a b"])).stderr,
    /must not contain whitespace/,
  );
  assert.match(
    (await cli(project, ["validate", "quoted.clad.toml"])).stderr,
    /placeholder inside quotes/,
  );
});

Deno.test("Dispatch Modes: exec needs a backend and [output]; callback needs neither", async () => {
  refusesToLoad('[tool]\nname = "t"', /missing \[command\] section[^]*missing \[output\] section/);
  refusesToLoad(
    '[tool]\nname = "t"\n[http]\nurl = "https://example.com"',
    /missing \[output\] section/,
  );
  refusesToLoad('[tool]\nname = "t"\ndispatch = "later"', /invalid dispatch/);
  const manifest = loadManifestFromString(
    `[tool]\nname = "t"\ndispatch = "callback"\n${
      argsToml({ c: 'type = "number", max_float = 1.0, required = true' })
    }`,
  );
  assert.deepEqual(validateArgs(manifest, { c: "0.5" }), { c: 0.5 });
  refuses(() => validateArgs(manifest, {}), "invalid_arguments", /missing required argument 'c'/);
  await rejects(execute(manifest, { c: 1 }), "not_executable", /callback/);
});

Deno.test("Tool-Level Hardening Keys: the egress lint", () => {
  for (const type of ["scope_target", "url", "ip_address", "cidr"]) {
    const open = argsToml({ t: `type = "${type}"` });
    for (
      const text of [
        commandToml(["/usr/bin/curl", "{t}"], { args: open }),
        commandToml(["ssh", "{t}"], { args: open }),
        commandToml(["echo", "{t}"], { args: open, tool: "network_egress = true" }),
        httpToml("https://example.com/{t}", { args: open }),
        `[tool]\nname = "b"\n${open}\n[browser]\n[output]`,
      ]
    ) {
      refusesToLoad(text, /block_internal is not set on argument 't'/);
      assert.ok(
        loadManifestFromString(text.replace(`"${type}"`, `"${type}", block_internal = true`)),
      );
    }
    assert.ok(commandTool(["whois", "{t}"], { args: open }));
  }
});

Deno.test("Tool-Level Hardening Keys: allow_interpreter", () => {
  for (
    const program of [
      "sh",
      "/bin/bash",
      "python3",
      "python3.12",
      "node",
      "perl",
      "env",
      "xargs",
      "sudo",
      "timeout",
    ]
  ) {
    refusesToLoad(commandToml([program]), /is an interpreter; set allow_interpreter = true/);
    assert.ok(commandTool([program], { tool: "allow_interpreter = true" }));
  }
  for (const program of ["sha256sum", "shuf", "sqlite3", "base64", "envsubst"]) {
    assert.ok(commandTool([program]));
  }
});

Deno.test("Tool-Level Hardening Keys: mode is derived, and advisory", () => {
  assert.equal(commandTool(["echo"]).tool.mode, "oneshot");
  assert.deepEqual(buildCommand(commandTool(["echo"], { tool: 'mode = "session"' })).argv, [
    "echo",
  ]);
  refusesToLoad(commandToml(["echo"], { tool: 'mode = "daemon"' }), /invalid tool.mode/);
});

Deno.test("Tool-Level Hardening Keys: end_of_options", () => {
  const args = argsToml({ a: 'type = "string"', b: 'type = "string"' });
  const manifest = commandTool(["echo", "-x={b}", "{a}", "{b}"], {
    args,
    command: 'end_of_options = "--"',
  });
  assert.deepEqual(buildCommand(manifest, { a: "1", b: "2" }).argv, [
    "echo",
    "-x=2",
    "--",
    "1",
    "2",
  ]);
  assert.deepEqual(buildCommand(manifest, { b: "2" }).argv, ["echo", "-x=2", "--", "2"]);
  assert.deepEqual(buildCommand(manifest, {}).argv, ["echo"]);
  refusesToLoad(commandToml(["echo"], { command: 'end_of_options = "-"' }), /must be exactly "--"/);
});

testWith(["prlimit"], "Tool-Level Hardening Keys: [tool.limits] are applied", async () => {
  using _project = libraryProject();
  const tool =
    "limits = { nofile = 33, cpu_seconds = 7, fsize_bytes = 4096, address_space_bytes = 1073741824 }";
  const { results } = await execute(
    scriptTool("ulimit -n; ulimit -t; ulimit -f; ulimit -v", { tool }),
  );
  assert.equal(results.raw_output, "33\n7\n8\n1048576\n");
});

Deno.test("Reference Implementations: the CLI validates, runs, gives schemas and dry-runs", async () => {
  using project = tempProject({
    "t.clad.toml": commandToml(["touch", "{_root:here}/ran"], { tool: 'risk_tier = "high"' }),
    "odd.clad.toml": commandToml(["echo"], { tool: "colour = 1" }),
  });
  const root = ["--root", "here=."];
  const ran = () => [...Deno.readDirSync(project.dir)].some(({ name }) => name === "ran");
  assert.equal(
    (await cli(project, ["validate", "t.clad.toml"])).stdout,
    "t.clad.toml  OK  (tool: probe)\n",
  );
  assert.equal((await cli(project, ["validate", "odd.clad.toml"])).code, 1);
  const lenient = await cli(project, ["validate", "odd.clad.toml", "--allow-unknown-keys"]);
  assert.equal(lenient.code, 0);
  assert.match(lenient.stderr, /warning: unknown key 'tool.colour' in manifest/);
  assert.equal((await cli(project, ["schema", "t.clad.toml"])).json.name, "probe");
  assert.match(
    (await cli(project, ["test", "t.clad.toml", ...root])).stdout,
    /Approval: +required[^]*\[dry run -- command not executed\]/,
  );
  assert.equal((await cli(project, ["run", "t.clad.toml", ...root])).code, 1);
  assert.equal(ran(), false);
  assert.equal((await cli(project, ["run", "t.clad.toml", ...root, "--approve"])).code, 0);
  assert.equal(ran(), true);
});

Deno.test("Reference Implementations: MCP schemas carry each constraint", () => {
  const args = argsToml({
    last: 'type = "ip_address", position = 9',
    n: 'type = "integer", min = 1, max = 5, position = 1, required = true, description = "How many"',
    x: 'type = "number", max_float = 0.5, allow_leading_dash = true',
    p: 'type = "port", default = "80", required = true',
    s: 'type = "string", pattern = "^a|b$"',
    e: 'type = "enum", allowed = ["a", "b"]',
    u: 'type = "url"',
    l: 'type = "boolean", list = true, max_items = 2',
  });
  const { inputSchema, outputSchema } = generateMcpSchema(commandTool(["echo"], { args }));
  assert.deepEqual(inputSchema.required, ["n"]);
  assert.deepEqual(Object.keys(inputSchema.properties).slice(0, 2), ["n", "last"]);
  assert.deepEqual(inputSchema.properties, {
    n: { type: "integer", minimum: 1, maximum: 5, description: "How many" },
    last: { type: "string", anyOf: [{ format: "ipv4" }, { format: "ipv6" }], description: "" },
    x: { type: "number", maximum: 0.5, description: "" },
    p: { type: "integer", minimum: 1, maximum: 65535, default: 80, description: "" },
    s: { type: "string", pattern: "^(?:a|b)$", description: "" },
    e: { type: "string", enum: ["a", "b"], description: "" },
    u: { type: "string", format: "uri", description: "" },
    l: { type: "array", items: { type: "boolean" }, maxItems: 2, description: "" },
  });
  assert.equal(outputSchema.properties.status.enum.length, 8);
  assert.deepEqual(
    generateMcpSchema(commandTool(["echo"], { output: "envelope = false" })).outputSchema,
    { type: "object" },
  );
});
