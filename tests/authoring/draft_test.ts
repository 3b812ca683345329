import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildCommand } from "../../mod.ts";
import { draftManifest } from "../../src/authoring/init/draft.ts";
import { BACKENDS, scaffold } from "../../src/authoring/init/scaffolds.ts";
import { lint } from "../../src/authoring/lint/mod.ts";
import { compileManifest } from "../../src/manifest/compile.ts";

function clean(text: string) {
  const contract = compileManifest(text);
  assert.deepEqual([...contract.warnings, ...lint({ contract, config: {} })], [], text);
  return contract;
}

Deno.test("each scaffold loads with no warning", () => {
  for (const backend of BACKENDS) assert.equal(clean(scaffold("x", backend)).backend.name, backend);
});

Deno.test("a draft takes its types from names and positions, and has no warning", () => {
  const drafts = {
    "git log --max-count={n} --author {who}": "integer literal_text",
    "git show {rev}:{path}": "string string",
    "git rev-parse HEAD@{1} HEAD^{tree}": "",
    "head -n {x} {file}": "integer path",
    "cat /var/log/{name}": "string",
    "make -C {dir} {target}": "path string",
    "nmap -p {port} -oX {_output_file} {target}": "port scope_target",
    "dig @{server} {domain}": "scope_target scope_target",
    "curl -w %{http_code} https://{a}:{b}/{path}": "scope_target port string",
    "fetcher --url={it} --token={token}": "url string",
    "ssh {host} tail -n {n} x.log": "scope_target integer",
    "grep -m {max-count} {log-file}": "integer path",
    "kubectl get pods -n {ns}": "string",
    "kubectl get pods -n {n}": "string",
    "other -n {x}": "string",
    "tar -tf {x}": "path",
    "tar tzf {x}": "path",
    "bsdtar -tf {archive}": "path",
    "wc -l {x}": "path",
    "cut -d {x} {y}": "string path",
    "p {constructor} {constructor}": "string",
  };
  for (const [line, types] of Object.entries(drafts)) {
    const { args } = clean(draftManifest("x", line.split(" ")));
    assert.equal([...args.values()].map(({ type }) => type).join(" "), types, line);
  }
});

Deno.test("a draft keeps each word as it is, and splits a line that came as one word", () => {
  const words = ["printf", 'a "b"\n[tool]', "\\d'"];
  assert.deepEqual(clean(draftManifest("x", words)).manifest.command!.exec, words);
  const { exec } = clean(draftManifest("x", ["grep -e 'a b' {file}"])).manifest.command!;
  assert.deepEqual(exec, ["grep", "-e", "a b", "{file}"]);
});

Deno.test("a draft refuses shells and pipes", () => {
  assert.throws(() => draftManifest("x", ["bash", "-c", "{code}"]), /can run any code/);
  for (const words of [["ls | wc"], ["ls -l|wc"], ["ls; pwd"], ["ls", "2>&1"], ["A=1", "make"]]) {
    assert.throws(() => draftManifest("x", words), /needs a shell/);
  }
  clean(draftManifest("x", ["grep -e '|' a\\;b"]));
});

Deno.test("a draft runs the very command that it was given", () => {
  const argvOf = (words: string[], args = {}) =>
    buildCommand(compileManifest(draftManifest("x", words)).manifest, args, {
      roots: { workspace: "." },
    }).argv;
  const lines = [
    ["docker", "ps", "--format", "{{.Names}}"],
    ["docker", "inspect", "-f", "{{range .Mounts}}{{json .}}{{end}}"],
    ["kubectl", "get", "pods", "-n", "42", "-o", "jsonpath={.items[*].metadata.name}"],
    ["tar", "-tf", "a.tar"],
    ["dpkg-query", "-f", "${Package}\\n"],
    ["grep", "-E", "a{3}b{1,2}"],
    ["jq", '{"a":{"b":1}}'],
  ];
  for (const words of lines) assert.deepEqual(argvOf(words), words);
  assert.deepEqual(argvOf(["docker ps --format '{{.Names}}'"]), lines[0]);
  assert.deepEqual(argvOf(["jq", '{"a":{"b":{n}}}'], { n: 7 }), ["jq", '{"a":{"b":7}}']);
  assert.deepEqual(argvOf(["kubectl", "-n", "{ns}"], { ns: "042" }), ["kubectl", "-n", "042"]);
  const word = fc.string({ unit: fc.constantFrom(..."{}{}.1 %$"), minLength: 1 });
  fc.assert(fc.property(word, (w) => assert.deepEqual(argvOf(["p", w]), ["p", w])), { seed: 1 });
});

Deno.test("a draft marks each guess, and says what it rests on", () => {
  const text = draftManifest("x", ["tar", "-tf", "{a}", "{b}"]);
  assert.match(text, /# The type is a guess, from -tf of tar\.\n\[args\.a\]/);
  assert.match(text, /# The type is a guess\. If this names a file.*\n\[args\.b\]/);
  assert.equal(clean(text).manifest.args.a.root, "workspace");
});

Deno.test("a draft for ssh loads, and lint points to [hosts]", () => {
  const contract = compileManifest(draftManifest("x", ["ssh", "{host}", "logger", "{message}"]));
  assert.equal(contract.args.get("message").type, "string");
  const [warning, ...others] = lint({ contract, config: {} });
  assert.deepEqual([warning.rule, others], ["far-shell", []]);
  assert.match(warning.help, /\[hosts\]/);
});
