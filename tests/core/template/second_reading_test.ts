// Programs that read more into a word than its text: curl's file marks, and ssh's far shell.
import assert from "node:assert/strict";
import { buildCommand, execute } from "../../../mod.ts";
import { argsToml, commandTool, refuses, rejects } from "../../support/manifests.ts";
import { mockServer } from "../../support/mock_server.ts";
import { testWith } from "../../support/needs.ts";
import { libraryProject, tempProject } from "../../support/project.ts";

const WORD = 'type = "string", allow_whitespace = true';
const TEXT = 'type = "literal_text"';

function build(line: string | string[], v: unknown, keys = WORD, dir?: string) {
  const exec = typeof line === "string" ? line.split(" ") : line;
  const parts = { args: argsToml({ v: keys }), tool: "allow_interpreter = true" };
  return buildCommand(commandTool(exec, parts, dir), { v }).argv;
}

Deno.test("no value may supply a mark that makes curl or its kind read a file", () => {
  const rows = [
    ["curl -F {v}", "k=@notes"],
    ["curl -sF {v}", "k=@notes"],
    ["curl -F{v}", "k=@notes"],
    ["curl --form {v}", "k=@notes"],
    ["curl --expand-form {v}", "k=@notes"],
    ["curl -F k{v}", "=@notes"],
    ["curl -F {v}@example.com", "k="],
    ["curl -F {v}<x", "k="],
    ["curl -F k=v;{v}", "headers=@notes"],
    ["curl -F k=@dir/{v}", "a,notes"],
    ["curl -F {v}", "A b;C =@notes", 'type = "msf_options"'],
    ["curl --data-urlencode {v}", "k@notes"],
    ["curl --data-urlencode {v}", "a b@notes", TEXT],
    ["curl --data-urle {v}", "k@notes"],
    ["curl --url-query {v}", "k@notes"],
    ["curl --variable {v}", "k@notes"],
    ["curl --variable {v}", "%HOME"],
    ["curl -b {v}", "notes"],
    ["curl -F{v}", ["a=b", "k=@notes"], 'type = "string", list = true, max_items = 2'],
    ["timeout 5 curl -F {v}", "k=@notes"],
    ["timeout 5 curl -d {v}", "@notes"],
    ...["k@", "k=@", "k:=@", "k==@", "k:@"].map((mark) => ["http x.example {v}", `${mark}notes`]),
    ["xh x.example {v}=b@notes {v}", "k@", TEXT],
    ["gh api x -F {v}", "k=@notes"],
    ["az x --set {v}", "k=@notes"],
  ] as [string, unknown, string?][];
  for (const [line, value, keys] of rows) {
    refuses(() => build(line, value, keys), "invalid_arguments", /'v' must not .* read a local/);
  }
  const allowed = `${WORD}, allow_leading_at = true`;
  assert.equal(build("curl -F {v}", "k=@notes", allowed).at(-1), "k=@notes");
});

Deno.test("an @ that the program takes as text still passes", () => {
  const rows = [
    ["curl -F {v}", "to=ada@example.com"],
    ["curl -F to={v}", "a=@b,c"],
    ["curl -F k=@dir/{v}", "notes"],
    ["curl --form-string {v}", "k=@notes"],
    ["curl -d {v}", "k=@notes"],
    ["curl -HF {v}", "k=@notes"],
    ["curl --data-urlencode to={v}", "ada@example.com"],
    ["curl -u {v}", "ada@example.com:x"],
    ["curl -b {v}", "a=b"],
    ["http -a {v}", "ada@example.com:x"],
    ["http x.example {v}", "to=ada@example.com"],
    ["gh api x -f {v}", "k=@notes"],
    ["echo -F {v}", "k=@notes"],
  ];
  for (const [line, value] of rows) {
    assert.equal(build(line, value).join(" "), line.replace("{v}", value));
  }
});

testWith(
  ["curl"],
  "curl sends a form field's text, and never a file that a value names",
  async () => {
    using project = libraryProject({ "notes": "the file's text" });
    await using server = mockServer();
    const exec = ["curl", "-s", "--noproxy", "*", "-F", "{v}", server.origin];
    const tool = commandTool(exec, { args: argsToml({ v: WORD }) });
    await rejects(execute(tool, { v: `k=@${project.path("notes")}` }), "invalid_arguments", /'=@'/);
    assert.equal(server.requests.length, 0);
    await execute(tool, { v: `k=a=@${project.path("notes")}` });
    assert.ok(server.requests[0].body.includes(`\r\na=@${project.path("notes")}\r\n`));
  },
);

Deno.test("a value that the far shell would split or expand is refused", () => {
  const lines = [
    ["ssh", "web1", "cat", "{v}"],
    ["ssh", "-p", "22", "web1", "-t", "grep", "-i", "{v}"],
    ["ssh", "--", "web1", "cat {v}"],
    ["ssh", "web1", "sh -c 'cat {v}'"],
    ["ssh", "web1", "echo 'a '{v}'b'"],
    ["ssh", "-o", "RemoteCommand=cat {v}", "web1"],
    ["timeout", "5", "ssh", "web1", "cat", "{v}"],
    ["scp", "web1:logs/{v}", "."],
    ["rsync", "-a", "web1:{v}", "."],
  ];
  for (const exec of lines) {
    for (const value of ["a /b", "*.key", "a?", "~root", "#a", "a\u00a0b"]) {
      refuses(() => build(exec, value), "invalid_arguments", /far side[^]*\[hosts\]/);
    }
    assert.ok(build(exec, "Zoë/a-1_b.c@d:e~").join(" ").includes("Zoë/a-1_b.c@d:e~"));
  }
});

Deno.test("what no far shell reads, or the manifest quoted or listed, may hold a space", () => {
  const lines = [
    ["ssh", "-i", "{v}", "web1", "uptime"],
    ["ssh", "web1", "cat '{v}'"],
    ["ssh", "web1", "grep", '--file="logs/{v}"'],
    ["rsync", "-as", "web1:{v}", "."],
    ["rsync", "-a", "{v}", "web1:"],
  ];
  for (const exec of lines) assert.ok(build(exec, "a b").join(" ").includes("a b"));
  assert.equal(build("ssh web1 {v}", "df -h", 'type = "enum", allowed = ["df -h"]')[2], "df -h");
});

Deno.test("the far shell's rule holds for the path that a link leads to", () => {
  using project = tempProject({ "toolclad.toml": 'roots.ws = "."', "a';b": "" });
  Deno.symlinkSync("a';b", project.path("link"));
  for (const exec of [["ssh", "web1", "cat", "{v}"], ["ssh", "web1", "cat '{v}'"]]) {
    const linked = () => build(exec, "link", 'type = "path", root = "ws"', project.dir);
    refuses(linked, "invalid_arguments", /holds "'"/);
  }
});
