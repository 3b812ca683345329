import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject } from "../support/project.ts";
import { processesWith, uniqueSeconds } from "../support/users.ts";

const TEXT = `
[tool]
name = "text"
allow_interpreter = true
timeout_seconds = 20

[args.file]
type = "path"
root = "data"
required = true
description = "A file"
[args.word]
type = "literal_text"
required = true
description = "Any text"

[command.env]
LC_ALL = "C"

[output]
max_bytes = 64

[commands.top]
description = "The commonest line"
read_only = true
exec = ["sort", "{file}"]
pipe = [{ exec = ["uniq", "-c"] }, { exec = ["sort", "-rn"] }, { exec = ["head", "-n", "{count}"] }]
args.count = { type = "integer", default = 1, description = "How many" }

[commands.find]
exec = ["cat", "{file}"]
[[commands.find.pipe]]
exec = ["grep", "-F", "--regexp={word}"]
success_exit_codes = [0, 1]

[commands.echo]
exec = ["printf", "%s", "{word}"]
pipe = [{ exec = ["cat"] }]

[commands.endless]
exec = ["yes"]
pipe = [{ exec = ["cat"] }, { exec = ["head", "-n", "2"] }]

[commands.idle]
exec = ["tail", "-n", "2", "-f", "{file}"]
pipe = [{ exec = ["head", "-n", "2"] }]

[commands.complains]
exec = ["sh", "-c", "trap '' PIPE; while echo y; do :; done 2>/dev/null; exit 7"]
pipe = [{ exec = ["head", "-n", "1"] }]

[commands.fails_late]
exec = ["sh", "-c", "echo one; echo why >&2; exit 3"]
pipe = [{ exec = ["head", "-n", "1"] }]

[commands.bad_middle]
exec = ["yes"]
pipe = [{ exec = ["sort", "--no-such-flag"] }, { exec = ["cat"] }]
output.max_bytes = 4096

[commands.noisy]
exec = ["sh", "-c", "seq 5000 >&2; exit 3"]
pipe = [{ exec = ["cat"] }]

[commands.long]
exec = ["seq", "100000"]
pipe = [{ exec = ["cat"] }]

[commands.slow]
timeout_seconds = 1
exec = ["sleep", "{seconds}"]
pipe = [{ exec = ["sleep", "{seconds}"] }]
args.seconds = { type = "string" }

[commands.wipe]
risk_tier = "high"
destructive = true
exec = ["echo", "[1]"]
output.format = "json"
`;

function textProject() {
  const project = tempProject({
    "toolclad.toml": 'roots.data = "data"',
    "tools/text.clad.toml": TEXT,
    "data/lines": "b\na\nb\n".repeat(1000),
  });
  const run = async (command: string, args = {}, ...flags: string[]) =>
    (await cli(project, [
      "run",
      `text.${command}`,
      "--json",
      "--args-json",
      JSON.stringify(args),
      ...flags,
    ])).json;
  return { ...project, run };
}

Deno.test("each command is a tool, with its own keys and the shared arguments that it uses", async () => {
  using project = textProject();
  const schemas = (await cli(project, ["schema"])).json;
  const argsOf = (name: string) =>
    Object.keys(schemas.find((s) => s.name === name).inputSchema.properties);
  assert.deepEqual([argsOf("text.top"), argsOf("text.find"), argsOf("text.wipe")], [
    ["file", "count"],
    ["file", "word"],
    [],
  ]);
  assert.equal((await project.run("wipe")).error.code, "approval_required");
  assert.deepEqual((await project.run("wipe", {}, "--approve")).results, { parsed_output: [1] });
  assert.equal((await project.run("long", { word: "x" })).error.code, "invalid_arguments");
  assert.match(
    (await cli(project, ["run", "text"])).stderr,
    /several commands.*text\.top, text\.find/,
  );
  const byFile = await cli(project, [
    "test",
    "tools/text.clad.toml",
    "slow",
    "--arg",
    "seconds=1",
    "--json",
  ]);
  const { tool, timeout_seconds, env, command, pipe } = byFile.json;
  assert.deepEqual([tool, timeout_seconds, env, command, pipe], [
    "text.slow",
    1,
    { LC_ALL: "C" },
    "sleep 1 | sleep 1",
    [["sleep", "1"]],
  ]);
});

Deno.test("a pipe streams past the cap, which holds for its last stage alone", async () => {
  using project = textProject();
  const top = await project.run("top", { file: "lines" });
  assert.deepEqual([top.status, top.stderr, top.results.raw_output.trim(), top.output_truncated], [
    "success",
    "",
    "2000 b",
    undefined,
  ]);
  const long = await project.run("long");
  assert.deepEqual([long.status, long.output_truncated, long.results.raw_output.length], [
    "success",
    true,
    64,
  ]);
  const none = await project.run("find", { file: "lines", word: "zzz" });
  assert.deepEqual([none.status, none.exit_code], ["success", 1]);
});

Deno.test("a value stays one argument in a pipe", async () => {
  using project = textProject();
  const word = `a b'"; $(id) \`id\` \\ * $1 |`;
  const manifest = TEXT.replace(
    'exec = ["printf", "%s", "{word}"]',
    'exec = ["/usr/bin/printf", "%s", "{word}"]',
  );
  project.write("tools/text.clad.toml", manifest);
  assert.equal((await project.run("echo", { word })).results.raw_output, word);
});

Deno.test("a stage that fails is named, and one that is cut off has not failed", async () => {
  using project = textProject();
  for (const [command, output] of [["endless", "y\ny\n"], ["complains", "y\n"]]) {
    const { status, results } = await project.run(command);
    assert.deepEqual([status, results.raw_output], ["success", output]);
  }
  const idle = await project.run("idle", { file: "lines" });
  assert.deepEqual([idle.status, idle.results.raw_output], ["success", "a\nb\n"]);
  const late = await project.run("fails_late");
  assert.deepEqual([late.status, late.exit_code, late.stderr, late.error], [
    "error",
    3,
    "why\n",
    "Stage 1 of the pipe (sh) exited with code 3: why",
  ]);
  assert.match(
    (await project.run("bad_middle")).error,
    /^Stage 2 of the pipe \(sort\) exited with code 2/,
  );
  assert.match((await project.run("noisy")).error, /^Stage 1 of the pipe \(sh\) failed/);
});

Deno.test("one deadline ends every stage", async () => {
  using project = textProject();
  const seconds = uniqueSeconds();
  assert.equal((await project.run("slow", { seconds })).status, "timeout");
  await eventually(() => processesWith(seconds).length === 0);
});

testWith(["bwrap"], "one sandbox holds every stage", async () => {
  using project = textProject();
  const { status, confinement, results } = await project.run("top", { file: "lines" }, "--sandbox");
  assert.deepEqual([status, confinement.sandbox, results.raw_output.trim()], [
    "success",
    "bubblewrap",
    "2000 b",
  ]);
});
