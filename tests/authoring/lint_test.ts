import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lint, RULES } from "../../src/authoring/lint/mod.ts";
import { tomlTable } from "../../src/authoring/toml_text.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { REPO } from "../support/project.ts";

function warnings(text: string, config = {}) {
  return lint({ contract: compileManifest(`${text}\n[output]\n`), config });
}

/** A command manifest. Arguments are described strings unless they say otherwise. */
function tool(line: string, args: Record<string, object> = {}, { tool = {}, command = {} } = {}) {
  const exec = line.split(" ");
  return [
    tomlTable(["tool"], { name: "t", binary: exec[0], ...tool }),
    ...Object.entries(args).map(([name, keys]) =>
      tomlTable(["args", name], { type: "string", description: "d", ...keys })
    ),
    tomlTable(["command"], { exec, ...command }),
  ].join("\n");
}

function session(pattern: string, { program = "sqlite3", more = "" } = {}) {
  return [
    tomlTable(["tool"], { name: "t", allow_interpreter: true }),
    tomlTable(["session"], { startup_command: program, ready_pattern: "> " }),
    tomlTable(["session", "commands", "c"], { description: "d", pattern }),
    more,
  ].join("\n");
}

const http = (args: string) =>
  `[tool]\nname = "t"\n[http]\nurl = "https://example.com/{id}"\n[args]\n${
    args.split(" ").map((name) => `${name} = { type = "string", description = "d" }`).join("\n")
  }`;
const required = { required: true };
const target = { type: "scope_target", scope_check: true };
const marked = { command: { end_of_options: "--" } };
const guarded = (when: string) => ({
  command: { conditionals: { c: { when, template: "-p {ports}" } } },
});
const compared = (a: object, when: string, more = {}) =>
  tool("p {_c}", { a }, { command: { conditionals: { c: { when, template: "-x" } }, ...more } });
const mapped = (x: string) =>
  tool("p {_a_flags} {n}", { a: {}, n: {} }, { command: { mappings: { a: { x } } } });

/** For each rule, manifests that must get it and only it, and near misses that get nothing. */
const CASES = {
  "unscoped-target": {
    wrong: [tool("p {a}", { a: { type: "url" } }), tool("p {a}", { a: { type: "cidr" } })],
    right: [tool("p {a}", { a: target }), tool("p {a}", { a: { ...target, scope_check: false } })],
  },
  "undeclared-egress": {
    wrong: [tool("/usr/bin/sqlmap {a}", { a: target }), tool("git clone {a}", { a: target })],
    right: [
      tool("git log"),
      tool("dig @{a} {b}", { a: { ...target, block_internal: true }, b: target }),
      tool("curl -V"),
      tool("dig {a}", { a: target }, { tool: { network_egress: false } }),
      tool("dig {a}", { a: { ...target, block_internal: true } }, {
        tool: { network_egress: true },
      }),
    ],
  },
  "string-as-host": {
    wrong: [
      tool("nmap {target}", { target: { pattern: "[a-z.]+" } }),
      tool("p --to=https://{where}/x", { where: {} }),
      tool("p {dbHost}", { dbHost: {} }),
    ],
    right: [
      tool("make {target}", { target: {} }),
      tool("curl https://example.com/{where}", { where: {} }),
      tool("p {host}", { host: { allowed: ["a"] } }),
      http("id").replaceAll("id", "host"),
    ],
  },
  "string-as-path": {
    wrong: [
      tool("cat {log_file}", { log_file: {} }),
      tool("cat /var/log/{name}", { name: {} }),
      tool("cat {path}", { path: { pattern: "[\\w./]+" } }),
    ],
    right: [
      tool("cat {file}", { file: { pattern: "\\w+\\.log" } }),
      tool("p {file_type} {json_path}", { file_type: {}, json_path: {} }),
      tool("curl https://example.com/{path}", { path: {} }),
    ],
  },
  "unrooted-path": {
    wrong: [tool("cat {a}", { a: { type: "path" } })],
    right: [
      tool("cat {a}", { a: { type: "path", root: "workspace" } }),
      tool("git show HEAD:{a}", { a: { type: "path" } }),
    ],
  },
  "dangling-flag": {
    wrong: [
      tool("git log --author {who}", { who: {} }),
      tool("curl -H {extra} x", { extra: { default: "" } }),
      tool("p -n {many}", { many: { type: "integer" } }),
      tool("p -x {a} -y", { a: {} }),
      tool("nmap {_c}", { ports: {}, b: {} }, guarded("ports != '' or b == 'x'")),
    ],
    right: [
      tool("git log --author={who} --oneline {rev}", { who: {}, rev: {} }),
      tool("git log --author {who}", { who: required }),
      tool("git log --author {who}", { who: { default: "me" } }),
      tool("git log --author {who}", { who: {} }, { command: { defaults: { who: "me" } } }),
      tool("nmap -v {extra} -n", { extra: {} }),
      tool("ls -l {listed}", { listed: {} }),
      tool("nmap {_c}", { ports: {} }, guarded("ports != ''")),
    ],
  },
  "misplaced-end-of-options": {
    wrong: [
      tool("curl -X {verb} {a}", { verb: required, a: required }, marked),
      tool("p {a} --long", { a: required }, marked),
    ],
    right: [
      tool("curl --request={verb} -s {a}", { verb: required, a: required }, marked),
      tool("curl -X {verb}", { verb: required }),
    ],
  },
  "unused-argument": {
    wrong: [
      tool("p", { a: {} }),
      tool("p", { ports: {} }, guarded("ports != ''")),
      http("id spare"),
      session("x", { more: '[args.a]\ntype = "string"' }),
    ],
    right: [
      tool("p", { a: {} }, { command: { stdin: "{a}" } }),
      tool("p", { a: {} }, { command: { executor: "run.sh" } }),
      tool("p {_a_flags}", { a: {} }, { command: { mappings: { a: { x: "-x" } } } }),
      tool("p {_a_ip}", { a: { ...target, block_internal: true } }),
    ],
  },
  "undescribed-argument": {
    wrong: [" ", undefined].map((description) => tool("p {a}", { a: { description } })),
    right: [session("(?P<n>\\d+)", { more: 'args.n.type = "integer"' })],
  },
  "secret-as-argument": {
    wrong: ["db_password", "apiKey", "token"].map((a) => tool(`p {${a}}`, { [a]: {} })),
    right: [
      ...["page_token", "secret_name", "key"].map((a) => tool(`p {${a}}`, { [a]: {} })),
      tool("p {password}", { password: { sensitive: true } }),
    ],
  },
  "ignored-pattern": {
    wrong: [tool("p {a}", { a: { type: "boolean", pattern: "1" } })],
    right: [tool("p {a}", { a: { type: "literal_text", pattern: "1" } })],
  },
  "far-shell": {
    wrong: ["ssh web1 cat {a}", "ssh -p 22 web1 -t grep -i {a}"].map((line) =>
      tool(line, { a: { required: true } })
    ),
    right: [
      tool("ssh -l {a} web1 uptime", { a: { required: true } }),
      tool("ssh web1 sleep {a}", { a: { type: "integer" } }),
    ],
  },
  "second-statement": {
    wrong: [
      session("^SELECT .+;$"),
      session("(?i)(?:show|get) \\w{2,5} (?P<rest>[[:print:]]*?)"),
      session("\\QSELECT (\\E[^)]{3,}\\);"),
      session("SELECT [^;]+;", { program: "psql" }),
      session("ls [^;]+", { program: "bash" }),
    ],
    right: [
      session("SELECT [^;]+;\\s*"),
      session(`SELECT (?:[^;'"]|'[^']*')+;?`),
      session("\\\\d \\w+", { program: "psql" }),
      session("set .+", { more: '[session.interaction]\ninput_sanitize = ["injection"]' }),
      session("use (?P<name>.+)", { more: 'args.name.type = "string"' }),
    ],
  },
  "ignored-block-internal": {
    wrong: [tool("p {a}", { a: { block_internal: true } })],
    right: [
      tool("p {a}", { a: { ...target, block_internal: true } }),
      http("id").replace("description", "block_internal = true, description"),
    ],
  },
  "impossible-comparison": {
    wrong: [
      compared({ type: "boolean" }, "a == True"),
      compared({ type: "enum", allowed: ["x"] }, "a == x or a != 'y'"),
      compared({ type: "integer" }, "a == 01"),
      compared({ type: "integer", max: 5, clamp: true }, "a == 6"),
    ],
    right: [
      compared({ type: "boolean" }, "a == true or a == ''"),
      compared({ type: "enum", allowed: [1, 2] }, "a != 2"),
      compared({ type: "port" }, "a != 0", { defaults: { a: 0 } }),
      compared({ list: true, max_items: 2, allowed: ["x", "y"] }, "a == 'x,y'"),
    ],
  },
  "placeholder-in-mapping": {
    wrong: [mapped("-n {n}"), mapped("-o {_output_file}")],
    right: [mapped("-n {{n}}"), mapped("-w %{http_code}")],
  },
  "long-name": {
    wrong: [tool("p", {}, { tool: { name: "a".repeat(50) } })],
    right: [tool("p", {}, { tool: { name: "a".repeat(49) } })],
  },
};

for (const [rule, { wrong, right }] of Object.entries(CASES)) {
  Deno.test(`lint: ${rule}`, () => {
    for (const text of wrong) {
      const found = warnings(text);
      assert.deepEqual(found.map((warning) => warning.rule), [rule], text);
      assert.ok(found[0].line && found[0].help && found[0].message.endsWith(`[${rule}]`), text);
    }
    for (const text of right) assert.deepEqual(warnings(text), [], text);
  });
}

Deno.test("a default root serves a path that names none", () => {
  assert.deepEqual(warnings(CASES["unrooted-path"].wrong[0], { roots: { default: "/srv" } }), []);
});

Deno.test("every rule is tested and documented", () => {
  assert.deepEqual(Object.keys(CASES), Object.keys(RULES));
  const page = Deno.readTextFileSync(`${REPO}/docs/reference/authoring.md`);
  for (const rule of Object.keys(RULES)) assert.ok(page.includes(`\`${rule}\``), rule);
});

Deno.test("any session pattern can be searched, and a plain way to a second statement is found", () => {
  const piece = fc.constantFrom(
    ..."a ; . \\w \\pL \\x3b \\073 [^;] []a] [[:alpha:];] ( (?: (?i) (?P<g> ) | * +? ? {2} {1,} {,} { ^ \\b \\Q \\E é 😀"
      .split(" "),
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 8 }), (source) => {
      try {
        compileManifest(`${session(`(?:${source})|a;a`)}\n[output]`);
      } catch {
        fc.pre(false);
      }
      const rules = warnings(session(`a;a|(?:${source})`)).map(({ rule }) => rule);
      assert.deepEqual(rules, ["second-statement"]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
