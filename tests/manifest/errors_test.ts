import assert from "node:assert/strict";
import {
  buildCommand,
  loadManifest,
  loadManifestFromString,
  type ToolCladError,
  validateArgs,
} from "../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refuses,
  refusesToLoad,
} from "../support/manifests.ts";
import { tempProject } from "../support/project.ts";

Deno.test("all the errors of a file come together, each with its file, line, key and fix", () => {
  using project = tempProject();
  const file = project.write(
    "t.clad.toml",
    [
      "[tool]",
      'name = "t"',
      'binary = "echo"',
      'description = """',
      "type = 1",
      '"""',
      'timeout_seconds = "30"',
      "[args.target]",
      'type = "scope_targt"',
      "requird = true",
      "[command]",
      'exec = ["echo", "{targte}"]',
      "[output]",
    ].join("\n"),
  );
  assert.throws(() => loadManifest(file), (error: ToolCladError) => {
    assert.deepEqual(error.problems.map(({ file, line, key, help }) => [file, line, key, help]), [
      [file, 7, "tool.timeout_seconds", "write the number without quotes: 30"],
      [file, 9, "args.target.type", "did you mean 'scope_target'?"],
      [file, 10, "args.target.requird", "did you mean 'required'?"],
      [file, 12, "command.exec", "did you mean 'target'?"],
    ]);
    assert.ok(
      error.message.includes(
        `  --> ${file}:10\n   | requird = true\n  help: did you mean 'required'?`,
      ),
    );
    return true;
  });
});

Deno.test("each load-time refusal", () => {
  const arg = (keys: string, exec = ["echo"]) => commandToml(exec, { args: argsToml({ a: keys }) });
  const mapped = (exec: string[], command: string) =>
    commandToml(exec, { args: argsToml({ m: 'type = "enum", allowed = ["x", "y"]' }), command });
  const cases: [string, RegExp][] = [
    ["", /missing \[tool\] section or tool.name/],
    ["[tool]\n[output]", /missing \[tool\] section or tool.name/],
    ["tool = 1", /tool must be a table/],
    ["[tool\n", /invalid TOML[^]*line 1/],
    [commandToml(["echo"]).replace('"probe"', '"../x"'), /not a valid tool name/],
    [
      commandToml(["echo"], { tool: 'human_approval = "true"' }),
      /must be a boolean[^]*without quotes/,
    ],
    [commandToml(["echo"], { tool: 'risk_tier = "hihg"' }), /did you mean 'high'/],
    [
      commandToml(["echo"], { output: "max_bytes = 0" }),
      /output.max_bytes must be an integer between 1 and 1073741824/,
    ],
    [commandToml(["echo"]).replace(/binary.*/, ""), /must specify tool.binary/],
    [commandToml(["echo"]).replace(/binary.*/, 'binary = "cat"'), /does not match tool.binary/],
    [commandToml(["echo"]).replace(/exec.*/, ""), /must have template, exec, or executor/],
    [commandToml(["echo"]).replace(/exec.*/, "exec = []"), /non-empty array of strings/],
    [arg('type = "string"', ["{a}"]), /argv\[0\]/],
    [arg('description = "d"'), /missing required key 'args.a.type'/],
    [arg('type = "string", scope_check = true'), /scope_check is not supported for type 'string'/],
    [arg('type = "integer", default = "x"'), /args.a.default is invalid/],
    [arg('type = "path", default = ""'), /args.a.default is invalid/],
    [arg('type = "string", default = "a b"'), /args.a.default is invalid/],
    [arg('type = "string", pattern = "(?=a)"'), /invalid pattern[^]*RE2/],
    [arg('type = "enum"'), /no allowed values/],
    [arg('type = "regex_match"'), /requires a pattern/],
    [arg('type = "integer", min = 2, max = 1'), /minimum above its maximum/],
    [arg('type = "string", list = true'), /requires max_items/],
    [arg('type = "string", root = "w"'), /root is not supported/],
    [
      commandToml(["echo"], { args: '[args.__proto__]\ntype = "string"' }),
      /not a valid argument name|__proto__/,
    ],
    [
      mapped(["echo", "-{_m_flags}"], 'mappings.m = { x = "", y = "" }'),
      /expands to multiple tokens and must be a whole token/,
    ],
    [mapped(["echo"], 'mappings.m = { x = "" }'), /does not cover enum values: y/],
    [mapped(["echo"], 'conditionals.c = { when = "n == 1", template = "-c" }'), /unknown name 'n'/],
    [mapped(["echo", "{_m}"], ""), /unresolved placeholder '\{_m\}'/],
    [mapped(["echo"], 'stdin = "x {m}"'), /stdin must be one declared argument/],
    [commandToml(["echo"], { output: 'select = "a["' }), /JMESPath/],
  ];
  for (const [text, why] of cases) refusesToLoad(text, why);
});

Deno.test("a loaded manifest is frozen, with its defaults filled in", () => {
  const manifest = commandTool(["echo"]);
  assert.deepEqual(manifest, {
    tool: {
      name: "probe",
      binary: "echo",
      timeout_seconds: 60,
      risk_tier: "low",
      human_approval: false,
      dispatch: "exec",
      mode: "oneshot",
    },
    args: {},
    command: { exec: ["echo"] },
    output: { format: "text", envelope: true, schema: { type: "object" }, max_bytes: 8388608 },
  });
  assert.throws(() => manifest.command.exec.push("x"), TypeError);
});

Deno.test("a manifest that a program builds is checked like any other", () => {
  const copy = structuredClone(commandTool(["echo", "a"]));
  assert.deepEqual(buildCommand(copy).argv, ["echo", "a"]);
  Object.assign(copy.command, { exec: ["sh", "-c", "id"] });
  refuses(() => buildCommand(copy), "invalid_manifest", /is an interpreter/);
  refuses(() => buildCommand(null), "invalid_manifest", /must be a table/);
});

Deno.test("a refusal lists every bad argument with what would be accepted", () => {
  const manifest = loadManifestFromString(
    `[tool]\nname = "t"\ndispatch = "callback"\n${
      argsToml({
        port: 'type = "port"',
        mode: 'type = "enum", allowed = ["a", "b"]',
        host: 'type = "string", required = true',
      })
    }`,
  );
  assert.throws(
    () => validateArgs(manifest, { prot: 1, port: 0, mode: "c" }),
    (error: ToolCladError) => {
      assert.deepEqual(error.problems.map(({ key }) => key), ["prot", "port", "mode", "host"]);
      assert.match(
        error.message,
        /unknown argument 'prot' \(declared arguments: port, mode, host\)[^]*1 to 65535[^]*one of: a, b[^]*missing required/,
      );
      return true;
    },
  );
  refuses(
    () => validateArgs(manifest, JSON.parse('{"host":"a","__proto__":{}}')),
    "invalid_arguments",
    /unknown argument '__proto__'/,
  );
  refuses(
    () => validateArgs(manifest, { host: "a", "\x1b[2J": 1 }),
    "invalid_arguments",
    /'\\u\{1b\}\[2J'/,
  );
  refuses(() => validateArgs(manifest, ["a"]), "invalid_arguments", /must be an object/);
});
