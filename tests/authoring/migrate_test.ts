import assert from "node:assert/strict";
import { migratePath } from "../../src/authoring/migrate/files.ts";
import { migrateText } from "../../src/authoring/migrate/mod.ts";
import { tomlString } from "../../src/authoring/toml_text.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { tempProject } from "../support/project.ts";
import { SAVED_AS } from "./saved_as.ts";

const wrap = (body: string, binary = "p") =>
  `[tool]\nname = "t"\nbinary = "${binary}"\n${body}\n[output]\n`;
const A = '[args.a]\ntype = "string"\n';

/** Migrates, and checks that doing it again changes nothing. */
function migrate(text: string, types = {}) {
  const result = migrateText(text, "t.clad.toml", types);
  const again = migrateText(result.text, "t.clad.toml", types);
  assert.deepEqual([again.text, again.changes], [result.text, []]);
  return {
    ...result,
    get manifest() {
      return compileManifest(result.text, { customTypes: types }).manifest;
    },
  };
}

Deno.test("only the changed keys are touched, however the tables are written", () => {
  for (
    const [before, after] of [
      [
        `# é😀\n[command] # c\n\t"template"   =  'curl {u}'  # why\n[args.u]\n  type = "url" # t`,
        `# é😀\n[command] # c\n\texec   =  ["curl", "{u}"]  # why\n[args.u]\n  type = "url" # t\n  block_internal = true`,
      ],
      [
        'command.template = """\ncurl \\\n {u}"""\nargs.u.type = "url"\nargs.u.default = "" # none',
        'command.exec = ["curl", "{u}"]\nargs.u.type = "url"\nargs.u.block_internal = true\n# none',
      ],
      [
        'command = { template = "curl {u}" }\nargs = { u = { type = "url", default = "" } }',
        'command = { exec = ["curl", "{u}"] }\nargs = { u = { type = "url", block_internal = true } }',
      ],
      [
        'command = { template = "curl -x", exec = ["curl"] }',
        'command = { exec = ["curl"] }',
      ],
    ]
  ) {
    const head = 'tool = { name = "t", binary = "curl" }\noutput = {}\n';
    const { text, decisions } = migrate(head + before);
    assert.deepEqual([text, decisions], [head + after, []]);
  }
});

Deno.test("quoted placeholders are lifted out, and other braces stay text", () => {
  for (
    const [written, token] of [
      ["'{a}'", "{a}"],
      ['"X: {a} \\"y\\""', 'X: {a} "y"'],
      ["k='{a} {a}'", "k={a} {a}"],
      ["'%{http_code}'", "%{{http_code}}"],
      ["'%{{http_code}} {a}'", "%{{http_code}} {a}"],
      [`'{"x":{"y":"{a}"}}'`, '{{"x":{{"y":"{a}"}}}}'],
      ['"\\{a\\}"', "{{a}}"],
    ]
  ) {
    const { manifest } = migrate(wrap(`${A}[command]\ntemplate = ${tomlString(`p ${written}`)}`));
    assert.deepEqual(manifest.command, { exec: ["p", token] }, written);
  }
});

Deno.test("old aliases are renamed, unless the name is taken or the meaning is in doubt", () => {
  const rest = `mappings.a.x = "-x"\nconditionals.c = { when = "a == 'x'", template = "-c" }`;
  const exec = (line: string) =>
    migrate(wrap(`${A}[command]\n${line}\n${rest}`)).manifest.command!.exec;
  assert.deepEqual(exec('template = "p {_scan_flags} {_cond_c} {{_a}}"'), [
    "p",
    "{_a_flags}",
    "{_c}",
    "{{_a}}",
  ]);
  assert.deepEqual(exec('exec = ["p", "{_a}"]'), ["p", "{_a_flags}"]);
  assert.deepEqual(exec('exec = ["p", "{_a}"]\ndefaults._a = 1'), ["p", "{_a}"]);
  const two = `${A}[args.b]\ntype = "string"\n[command]\nmappings.b.x = ""\n${rest}`;
  const { decisions } = migrate(wrap(`${two}\ntemplate = "p {_scan_flags}"`));
  assert.match(decisions[0].message, /unresolved placeholder '\{_scan_flags\}'/);
});

Deno.test("whitespace that a template refused is still refused", () => {
  const old = wrap(`${A}allow_whitespace = true\n[command]\ntemplate = "p {a}"`);
  const admits = (text: string) => compileManifest(text).args.get("a")!.whitespace;
  assert.deepEqual([admits(old), admits(migrate(old).text)], [false, false]);
  const current = old.replace('template = "p {a}"', 'exec = ["p", "{a}"]');
  assert.equal(migrate(current).text, current);
});

Deno.test("a custom-typed target keeps its limits", () => {
  const old = wrap(
    '[args.a]\ntype = "lab"\nallowed = ["b.test"]\n[command]\nexec = ["nmap", "{a}"]',
    "nmap",
  );
  const listed = migrate(old, { lab: { base: "scope_target", allowed: ["a.test"] } });
  assert.deepEqual(listed.manifest.args.a, {
    type: "scope_target",
    allowed: ["a.test"],
    block_internal: true,
  });
  assert.match(listed.changes.at(-1)!.message, /scope_check = true.*allow_internal/);
  const patterned = migrate(old, { lab: { base: "scope_target", pattern: ".*\\.test" } });
  assert.deepEqual(patterned.manifest.args.a, {
    type: "scope_target",
    allowed: ["b.test"],
    pattern: ".*\\.test",
    block_internal: true,
  });
});

Deno.test("a refused default is never just dropped, unless it meant no value", () => {
  const arg = (keys: string) =>
    migrate(wrap(`[args.a]\n${keys}\n[command]\nexec = ["p", "--rate={a}"]`));
  assert.deepEqual(arg('type = "port"\ndefault = ""').manifest.args.a, { type: "port" });
  assert.deepEqual(
    arg('type = "integer"\nmax = 9\ndefault = 10\nrequired = false').manifest.args.a,
    {
      type: "integer",
      max: 9,
      required: true,
    },
  );
  const broken = arg('type = "enum"\ndefault = "x"');
  assert.deepEqual([broken.changes, broken.decisions[0].key], [[], "args.a.allowed"]);
});

Deno.test("tables of the wrong shape become decisions", () => {
  for (
    const body of ["[[args]]\ntype = 1", "[command]\ntemplate = 1", `[command]\ntemplate = "p 'x"`]
  ) {
    const { changes, decisions } = migrate(wrap(body));
    assert.deepEqual([changes, decisions.length > 0], [[], true], body);
  }
});

const OLD = wrap('# café 😀\n[args.u]\ntype = "url"\n[command]\ntemplate = "curl {u}"', "curl");

Deno.test("a file keeps its encoding and line ends", async () => {
  using project = tempProject();
  for (const [name, save] of Object.entries(SAVED_AS)) {
    const file = project.write("t.clad.toml", save(OLD));
    const [{ written, error }] = await migratePath(file, true);
    assert.deepEqual([written, error], [true, undefined], name);
    assert.deepEqual(Deno.readFileSync(file), save(migrate(OLD).text), name);
  }
});

Deno.test("a write follows a link, keeps the mode, and tells of a signature", async () => {
  using project = tempProject({ "real/t.clad.toml": OLD, "tools/t.clad.toml.sig": "{}" });
  const [real, link] = [project.path("real/t.clad.toml"), project.path("tools/t.clad.toml")];
  Deno.chmodSync(real, 0o460);
  Deno.symlinkSync(real, link);
  const [{ resign }] = await migratePath(project.dir, true);
  assert.ok(resign && Deno.lstatSync(link).isSymlink);
  assert.equal(Deno.statSync(real).mode! & 0o777, 0o460);
  assert.equal(Deno.readTextFileSync(real), migrate(OLD).text);
  assert.equal([...Deno.readDirSync(project.path("real"))].length, 1);
});

Deno.test("a folder's signature counts for the manifests beneath it", async () => {
  using project = tempProject({
    "a/.schemapin.sig": "{}",
    "a/deep/t.clad.toml": OLD,
    "b/t.clad.toml": OLD,
  });
  assert.deepEqual((await migratePath(project.dir, false)).map((o) => o.resign), [true, false]);
});

Deno.test("a manifest in a vendor's folder has the project's types, however it is named", async () => {
  using project = tempProject({
    "toolclad.toml": '[types.word]\nbase = "string"\n',
    "tools/vendor/toolclad.toml": '[types.count]\nbase = "integer"\n',
    "tools/vendor/t.clad.toml": wrap(
      '[args.a]\ntype = "word"\n[args.b]\ntype = "count"\n[command]\nexec = ["p", "{a}", "{b}"]',
    ),
  });
  for (const path of ["tools", "tools/vendor", "tools/vendor/t.clad.toml"]) {
    const [{ decisions, error }] = await migratePath(project.path(path), false);
    assert.deepEqual([decisions, error], [[], undefined], path);
  }
});
