// Lint, migrate and --portable on manifests with several commands, and on pipes.
import assert from "node:assert/strict";
import { lint } from "../../src/authoring/lint/mod.ts";
import { migrateText } from "../../src/authoring/migrate/mod.ts";
import { compileManifest } from "../../src/manifest/compile.ts";
import { portabilityProblems } from "../../src/manifest/portability.ts";

const manifest = (body: string) => `tool.name = "t"\noutput = {}\n${body}`;
const linted = (body: string) =>
  lint({ contract: compileManifest(manifest(body)), config: {} })
    .map(({ rule, key, line }) => `${rule} ${key}:${line}`);

Deno.test("lint looks at each command, and reports a shared fault once, where it was written", () => {
  assert.deepEqual(
    linted(`[args]
file = { type = "string", description = "d" }
spare = { type = "string", description = "d" }
hidden = { type = "string", description = "d" }
id = { type = "string", description = "d", required = true }
[commands.a]
exec = ["cat", "{file}"]
args.idle = { type = "string", description = "d" }
[commands.b]
exec = ["head", "-n", "{hidden}", "{file}"]
args.hidden = { type = "integer" }
[commands.c]
http.url = "https://example.com/{id}"`),
    [
      "string-as-path args.file.type:4",
      "unused-argument args.spare:5",
      "unused-argument args.hidden:6",
      "unused-argument commands.a.args.idle:10",
      "dangling-flag commands.b.exec:12",
      "undescribed-argument commands.b.args.hidden:13",
    ],
  );
});

Deno.test("lint looks at each stage of a pipe", () => {
  assert.deepEqual(
    linted(`[args]
n = { type = "integer", description = "d" }
word = { type = "string", description = "d", required = true }
[commands.a]
exec = ["ls"]
[[commands.a.pipe]]
exec = ["head", "-n", "{n}"]
[[commands.a.pipe]]
exec = ["grep", "{word}", "-i"]
end_of_options = "--"
[[commands.a.pipe]]
exec = ["ssh", "web1", "logger", "{word}"]
[commands.b]
exec = ["ls"]
pipe = [{ exec = ["socat", "-", "/run/{word}"] }]`).map((line) => line.replace(/:\d+$/, "")).sort(),
    [
      "dangling-flag commands.a.pipe.0.exec",
      "far-shell commands.a.pipe.2.exec",
      "misplaced-end-of-options commands.a.pipe.1.end_of_options",
      "string-as-path args.word.type",
      "undeclared-egress commands.b.binary",
    ],
  );
});

Deno.test("migrate mends each command, and leaves a pipe as it is", () => {
  const pipe = '[[commands.a.pipe]]\nexec = ["sort"] # kept\n';
  const { text, decisions } = migrateText(
    manifest(`args.mode = { type = "enum", allowed = ["x"] }
command.mappings.mode.x = "-s"
[commands.a]
binary = "curl"
template = "curl {_mode} '{url}' {note}"
args.url = { type = "url", default = "" }
args.note = { type = "string", allow_whitespace = true }
${pipe}[commands.b]
exec = ["echo", "{note}"]
args.note = { type = "string", allow_whitespace = true }`),
    "t.clad.toml",
  );
  assert.deepEqual([decisions, migrateText(text, "t.clad.toml").changes], [[], []]);
  assert.ok(text.includes(pipe));
  const { a, b } = compileManifest(text).manifest.commands;
  assert.deepEqual(a.exec, ["curl", "{_mode_flags}", "{url}", "{note}"]);
  assert.deepEqual(a.args.url, { type: "url", block_internal: true });
  assert.deepEqual([a.args.note.allow_whitespace, b.args.note.allow_whitespace], [false, true]);
});

Deno.test("migrate neither widens nor narrows an argument that commands share", () => {
  const shared = (second: string) =>
    manifest(`args.v = { type = "string", allow_whitespace = true }
commands.a = { binary = "echo", template = "echo {v}" }
commands.b = { binary = "echo", ${second} }`);
  const mixed = shared('exec = ["echo", "{v}"]');
  assert.equal(migrateText(mixed, "t.clad.toml").text, mixed);
  const { text } = migrateText(shared('template = "echo {v}"'), "t.clad.toml");
  assert.doesNotMatch(text, /template|true/);
});

Deno.test("--portable names commands once, and pipes, new formats and patterns in conditions", () => {
  const keys = (text: string) => portabilityProblems(compileManifest(text)).map(({ key }) => key);
  const commands = `[commands.a]\nexec = ["ls", "{v}"]\ncwd = "w"\nargs.v.type = "literal_text"`;
  assert.deepEqual(keys(manifest(commands)), ["commands"]);
  assert.deepEqual(
    keys(`tool = { name = "t", binary = "ls" }
args.v.type = "string"
output.format = "yaml"
[command]
exec = ["ls", "{_c}"]
conditionals.c = { when = "v =~ 'a+'", template = "-l" }
[[command.pipe]]
exec = ["sort"]`),
    ["output.format", "command.conditionals.c.when", "command.pipe"],
  );
});
