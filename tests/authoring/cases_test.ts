import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseCases } from "../../src/authoring/cases/read.ts";
import { recordCase } from "../../src/authoring/cases/record.ts";
import { runCases } from "../../src/authoring/cases/run.ts";
import { appendCase, outputKeys } from "../../src/authoring/cases/write.ts";
import { fromBase64, utf8 } from "../../src/core/encoding.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { snapshotOf } from "../../src/project/snapshot.ts";
import { readManifest } from "../../src/toolbox/load_file.ts";
import { BLOCKS } from "../docs/blocks.ts";
import { argsToml, commandToml, refuses, rejects, resolverOf } from "../support/manifests.ts";
import { libraryProject, tempProject } from "../support/project.ts";

const TARGET = 'type = "scope_target", scope_check = true, block_internal = true';
const PROBE = commandToml(["no-such-program", "{_host_ip}", "{_output_file}"], {
  args: argsToml({ host: TARGET }),
  output: 'format = "json"\nmax_bytes = 20',
});
const HEAD = `version = 1
scope = { allowed_domains = ["*.example.com"] }
resolve = { "a.example.com" = "93.184.215.14", "b.example.com" = "10.0.0.1" }\n`;

/** The keys at fault in each case. */
async function faults(manifest: string, ...cases: string[]) {
  const text = HEAD + cases.map((keys, i) => `[[case]]\nname = "${i}"\n${keys}\n`).join("");
  using project = libraryProject({ "a.test.toml": text });
  const results = await runCases(project.path("a.test.toml"), compileManifest(manifest));
  return results.map(({ problems }) => problems.map(({ key }) => key!.split(".")[2]).join(" "));
}

Deno.test("each expectation of a case can pass, and can fail", async () => {
  const rows = {
    'args.host = "a.example.com"\nargv = ["no-such-program", "93.184.215.14", "{_output_file}"]':
      "",
    'args.host = "a.example.com"\nargv = ["no-such-program", "93.184.215.14"]': "argv",
    'args.host = "b.example.com"\nrefused = "block_internal"': "",
    'args.host = "c.example.com"\nrefused = "no address for it"': "",
    'args.host = "a.example.com"\nscope = {}\nrefused = "not in scope"': "",
    'args.host = "a.example.com"\nrefused = "not in scope"': "refused",
    'args.host = "example.org"\nrefused = "another reason"': "refused",
    'args.host = "example.org"\nargv = []': "refused",
    'stdin = "x"': "stdin",
    "output = '[1, null]'\nresults = '{\"parsed_output\": [1, null]}'": "",
    'output = \'{"a": 1, "b": 2}\'\nresults = { b = 2, a = 1 }': "",
    'output = \'{"a": 1, "b": 2}\'\nresults = { a = 1 }': "results",
    "output = '[1]'\nresults.parsed_output = ['1']": "results",
    "output = 'not JSON'": "status",
    "exit_code = 2\nstderr = 'no way'\nstatus = 'error'\nerror = 'no way'": "",
    "exit_code = 2\nstatus = 'error'\nerror = 'no way'": "error",
    "failure = 'gone'\nstatus = 'error'\nerror = 'gone'": "",
    [`output = '[1]${" ".repeat(20)}'\nwarnings = ["cut"]`]: "",
    [`output = '[1]${" ".repeat(20)}'`]: "warnings",
  };
  assert.deepEqual(await faults(PROBE, ...Object.keys(rows)), Object.values(rows));
});

Deno.test("a case of an MCP tool needs no server", async () => {
  const manifest = `[tool]\nname = "p"\n${argsToml({ q: 'type = "string"' })}
[mcp]\nserver = "s"\ntool = "t"\nfield_map.q = "query"\n[output]\nformat = "text"`;
  const test = `args.q = "a"\nmapped_args.query = "a"\noutput = '{"n": 1}'\nstructured = true
results.n = 1`;
  assert.deepEqual(await faults(manifest, test), [""]);
});

Deno.test("a file of cases is refused for a case that is wrong or could not fail", () => {
  const contract = compileManifest(PROBE);
  const load = (text: string, pattern: RegExp) =>
    refuses(() => parseCases({ text }, contract), "invalid_manifest", pattern);
  const rows = {
    "": /expects nothing[^]*line 3/,
    "arvg = []": /did you mean 'argv'/,
    'refused = ""': /any refusal/,
    'refused = "x"\nargv = []': /is refused, so it has no argv/,
    "results = '{}'": /no output to get it from/,
    "output = ''\nresults = '{'": /not JSON/,
    "output_base64 = '!'": /Base64/,
    "argv = []\ncommand = 'x'": /names no command/,
    "argv = []\nfiles = ['a/../../b']": /ROOT\/PATH/,
    "argv = []\nfiles = ['/a']": /ROOT\/PATH/,
    "argv = []\nscope.allowed_cidrs = ['a']": /invalid CIDR/,
    "argv = []\n[[case]]\nname = 'a'\nargv = []": /name of another/,
  };
  for (const [keys, pattern] of Object.entries(rows)) {
    load(`version = 1\n[[case]]\nname = "a"\n${keys}`, pattern);
  }
  load('[[case]]\nname = "a"\nargv = []', /missing required key 'version'/);
  load("version = 2", /version/);
});

Deno.test("property: any output is read back from the file byte for byte", async () => {
  using project = tempProject();
  const contract = compileManifest(PROBE);
  const unit = fc.constantFrom(..."'\"\\\n\r\t a\0\x1b\x7f\ufeff\u202eé😀", "'''", '"""');
  const bytes = fc.oneof(fc.string({ unit }).map(utf8), fc.uint8Array({ maxLength: 200 }));
  for (const [index, output] of [...await fc.sample(bytes, { seed: 1, numRuns: 300 })].entries()) {
    const file = project.path(`${index}.test.toml`);
    await appendCase(file, { name: "a", ...outputKeys(output) }, contract);
    const [read] = parseCases({ text: Deno.readTextFileSync(file) }, contract);
    const back = read.output === undefined ? fromBase64(read.output_base64!) : utf8(read.output);
    assert.deepEqual([...back], [...output]);
  }
});

Deno.test("a recorded case brings its own scope and addresses, and is not too large", async () => {
  using project = libraryProject({
    "scope/scope.toml": 'scope.allowed_domains = ["*.example.com", "other.example"]',
    "a.clad.toml": commandToml(["echo", "{_host_ip}"], { args: argsToml({ host: TARGET }) }),
    "big.clad.toml": commandToml(["seq", "100000"]),
  });
  const record = (name: string, args = {}) => {
    const { contract, project: found } = readManifest(project.path(name));
    const resolver = resolverOf({ "a.example.com": ["93.184.215.14"] });
    return recordCase(contract.operations[0], args, snapshotOf(found, { resolver }), {});
  };
  const { file } = await record("a.clad.toml", { host: "a.example.com" });
  const text = Deno.readTextFileSync(file);
  assert.match(text, /^scope = \{ allowed_domains = \["a\.example\.com"\] \}$/m);
  assert.match(text, /^resolve = \{ "a\.example\.com" = "93\.184\.215\.14" \}$/m);
  await rejects(record("big.clad.toml"), "io_error", /the tool ran, but its output is over/);
});

Deno.test("the cases in the docs pass", async () => {
  const block = (name: string) => BLOCKS.find(({ code }) => code.includes(`# tools/${name}`))!.code;
  using project = libraryProject({ "a.test.toml": block("count.test.toml") });
  const results = await runCases(
    project.path("a.test.toml"),
    compileManifest(block("count.clad.toml")),
  );
  assert.deepEqual(results.map(({ problems }) => problems), [[], []]);
});
