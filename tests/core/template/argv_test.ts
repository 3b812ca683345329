import assert from "node:assert/strict";
import { buildCommand, execute, tokenizeTemplate } from "../../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refuses,
  refusesToLoad,
  resolverOf,
} from "../../support/manifests.ts";

const args = argsToml({
  a: 'type = "string"',
  b: 'type = "string"',
  constructor: 'type = "string"',
  mode: 'type = "enum", allowed = ["x", "y"]',
  text: 'type = "literal_text"',
  files: 'type = "path", list = true, max_items = 3',
  ports: 'type = "port", list = true, max_items = 3, join = ","',
});

function argv(tokens: string[], values: Record<string, unknown>, command = "") {
  return buildCommand(commandTool(["echo", ...tokens], { args, command }), values).argv.slice(1);
}

Deno.test("a token without values is dropped, and a half-filled one is refused", () => {
  assert.deepEqual(argv(["-a", "{a}", "--b={b}", "{a}:{b}", "{constructor}"], { a: null, b: "" }), [
    "-a",
  ]);
  assert.deepEqual(argv(["{a}:{b}"], { a: "1", b: "2" }), ["1:2"]);
  refuses(() => argv(["{a}:{b}"], { a: "1" }), "invalid_arguments", /argument 'b' is absent/);
});

Deno.test("defaults fill what no argument does", () => {
  assert.deepEqual(
    argv(["{a}", "{b}", "{rate}"], { a: "1" }, 'defaults = { a = "-x", b = "-y", rate = 5 }'),
    ["1", "-y", "5"],
  );
});

Deno.test("mappings splice their tokens, with no substitution", () => {
  const command =
    `mappings.mode = { x = "-p 'two words' {a}", y = "" }\nmappings.b = { one = "-1" }`;
  assert.deepEqual(argv(["{_mode_flags}"], { mode: "x", a: "1" }, command), [
    "-p",
    "two words",
    "{a}",
  ]);
  assert.deepEqual(argv(["{_mode_flags}", "{_b_flags}"], { mode: "y" }, command), []);
  refuses(
    () => argv(["{_b_flags}"], { b: "two" }, command),
    "invalid_arguments",
    /no mapping for argument 'b'[^]*one/,
  );
});

Deno.test("conditionals compare text, and 'and' binds more tightly than 'or'", () => {
  const holds = (when: string, values: Record<string, unknown>) =>
    argv(["{_c}"], values, `conditionals.c = { when = ${JSON.stringify(when)}, template = "-c" }`)
      .length === 1;
  assert.equal(holds("a != ''", {}), false);
  assert.equal(holds("a != 0", {}), true);
  assert.equal(holds("a == 1 or a == 2 and b == 3", { a: "1" }), true);
  assert.equal(holds("a == 1 or a == 2 and b == 3", { a: "2" }), false);
  assert.equal(holds("text == 'x or y'", { text: "x or y" }), true);
  assert.deepEqual(
    argv(
      ["{_c}"],
      { text: "a {b}" },
      `conditionals.c = { when = "text != ''", template = "-e {text}" }`,
    ),
    ["-e", "a {b}"],
  );
});

Deno.test("lists give an entry for each item, or one with join", () => {
  assert.deepEqual(
    argv(["{files}", "--f={files}", "-p{ports}"], { files: ["a", "b"], ports: "[80,443]" }),
    ["a", "b", "--f=a", "--f=b", "-p80,443"],
  );
  assert.deepEqual(argv(["{files}", "-p{ports}"], { files: "a", ports: [] }), ["a"]);
  refuses(() => argv([], { files: ["a", "../b", "-c"] }), "invalid_arguments", /item 2[^]*item 3/);
  refuses(
    () => argv([], { files: ["a", "b", "c", "d"] }),
    "invalid_arguments",
    /over the limit of 3/,
  );
  refuses(() => argv([], { a: ["x"] }), "invalid_arguments", /single value/);
  const joined = commandTool(["echo", "{l}"], {
    args: argsToml({ l: 'type = "string", list = true, max_items = 2, join = ","' }),
  });
  refuses(() => buildCommand(joined, { l: ["a,b"] }), "invalid_arguments", /separator ','/);
});

Deno.test("literal_text is kept exactly, but cannot start a token with a dash", () => {
  const text = ` fn (\\w+)\\( "it's" $HOME\t{a} `;
  assert.deepEqual(argv(["{text}"], { text }), [text]);
  assert.deepEqual(argv(["--e={text}"], { text: "-x" }), ["--e=-x"]);
  for (const token of ["{text}", "{a}{text}", "-{text}"]) {
    refuses(() => argv([token], { text: "-x" }), "invalid_arguments", /start with/);
  }
  for (
    const [bad, why] of [["a\nb", /single line/], ["a\x1bb", /control/], ["a\x9bb", /control/], [
      "\ud800",
      /Unicode/,
    ], ["é".repeat(16385), /32768 bytes/]] as const
  ) {
    refuses(() => argv(["{text}"], { text: bad }), "invalid_arguments", why);
  }
  const required = commandTool(["echo", "{t}"], {
    args: argsToml({ t: 'type = "literal_text", required = true' }),
  });
  refuses(() => buildCommand(required, { t: "" }), "invalid_arguments", /must not be empty/);
});

Deno.test("literal_text is refused where it could become code", () => {
  const text = argsToml({ t: 'type = "literal_text"' });
  refusesToLoad(
    commandToml(["sh", "{t}"], { args: text, tool: "allow_interpreter = true" }),
    /argv of 'sh'/,
  );
  refusesToLoad(commandToml(["ssh", "host", "x{t}"], { args: text }), /argv of 'ssh'/);
  refusesToLoad(
    commandToml(["echo"], { args: text }).replace(/exec = .*/, 'template = "echo {t}"'),
    /with template/,
  );
  assert.ok(commandTool(["ssh", "host", "cat"], { args: text, command: 'stdin = "{t}"' }));
});

Deno.test("a leading @ is refused for curl, wherever the value sits", () => {
  const tool = (program: string, keys = "") =>
    commandTool([program, "-Ff={v}"], { args: argsToml({ v: `type = "string"${keys}` }) });
  refuses(
    () => buildCommand(tool("curl"), { v: "@/etc/passwd" }),
    "invalid_arguments",
    /must not start with '@'/,
  );
  assert.equal(
    buildCommand(tool("curl", ", allow_leading_at = true"), { v: "@a" }).argv[1],
    "-Ff=@a",
  );
  assert.equal(buildCommand(tool("dig"), { v: "@a" }).argv[1], "-Ff=@a");
});

Deno.test("{_NAME_ip} is the address that was checked", async () => {
  const resolver = resolverOf({
    "both.example": ["2606:4700::1", "8.8.8.8"],
    "six.example": ["2606:4700::1"],
  });
  const targets = argsToml({
    t: 'type = "scope_target", block_internal = true, list = true, max_items = 3',
    u: 'type = "url", block_internal = true',
  });
  const manifest = commandTool(["echo", "{_t_ip}", "::{_u_ip}:"], { args: targets });
  const values = { t: ["both.example", "1.1.1.1", "six.example"], u: "https://six.example/" };
  const { argv } = await execute(manifest, values, { dryRun: true, resolver });
  assert.deepEqual(argv, ["echo", "8.8.8.8", "1.1.1.1", "2606:4700::1", "::[2606:4700::1]:"]);
  refusesToLoad(
    commandToml(["echo", "{_u_ip}"], { args: argsToml({ u: 'type = "url"' }) }),
    /set block_internal/,
  );
});

Deno.test("the tokeniser", () => {
  assert.deepEqual(tokenizeTemplate(`a  'b c' "d\\"e" f\\ g '' '\\n%{{x}}' {v} \\{v}`), [
    "a",
    "b c",
    'd"e',
    "f g",
    "",
    "\\n%{{x}}",
    "{v}",
    "{{v}",
  ]);
  for (
    const [line, why] of [["'a", /unbalanced quote/], ["a\\", /trailing backslash/], [
      '"{v}"',
      /placeholder inside quotes/,
    ]] as const
  ) {
    refuses(() => tokenizeTemplate(line), "invalid_manifest", why);
  }
});
