import assert from "node:assert/strict";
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
  for (const backend of BACKENDS) assert.equal(clean(scaffold("x", backend)).backend, backend);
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
    "ssh {host} logger {message}": "scope_target string",
    "grep -m {max-count} {log-file}": "integer path",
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
