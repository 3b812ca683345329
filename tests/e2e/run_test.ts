import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cli, cliEnv, startCli, TOOLCLAD } from "../support/cli.ts";
import { eventually, isAlive, tempProject } from "../support/project.ts";

function manifest(exec: string[], { tool = "", output = 'format = "text"', args = "" } = {}) {
  return `
[tool]
name = "demo"
version = "1.0.0"
binary = "${exec[0]}"
description = "A tool for a test"
${tool}
${args}
[command]
exec = ${JSON.stringify(exec)}
[output]
${output}
`;
}

const FILE = "tools/demo.clad.toml";
const WORD =
  '[args.word]\ntype = "string"\nrequired = true\npattern = "[a-zé]+"\ndescription = "A word"';
const ECHO = manifest(["echo", "{word}"], { args: WORD });

/** A project whose one tool runs a shell script. */
function scripted(script: string, { tool = "", output = 'format = "text"' } = {}) {
  const project = tempProject();
  const path = project.write(
    "tool.sh",
    `#!/bin/sh\n${script.replaceAll("$DIR", project.dir)}\n`,
    0o755,
  );
  project.write(FILE, manifest([path], { tool, output }));
  return project;
}

function pidIn(path: string) {
  return eventually(() => Deno.readTextFile(path).then(Number, () => 0), "the tool to start");
}

Deno.test("--version names the release and the runtime", async () => {
  using project = tempProject();
  assert.match((await cli(project, ["--version"])).stdout, /\d+\.\d+\.\d+.*(deno|node) \d+\.\d+/);
});

Deno.test("validate, schema and test read a manifest and run nothing", async () => {
  using project = tempProject({ [FILE]: ECHO });
  assert.match((await cli(project, ["validate", FILE])).stdout, /OK {2}\(tool: demo\)/);
  assert.deepEqual((await cli(project, ["schema", FILE])).json.inputSchema.required, ["word"]);
  const { json } = await cli(project, ["test", FILE, "--arg", "word=hi", "--json"]);
  assert.deepEqual([json.status, json.argv], ["dry_run", ["echo", "hi"]]);
  assert.throws(() => Deno.statSync(project.evidence), Deno.errors.NotFound);
});

Deno.test("run gives an envelope whose hash is that of the stored output", async () => {
  using project = tempProject({ [FILE]: ECHO });
  const { code, json, stderr } = await cli(project, ["run", FILE, "--arg", "word=café"]);
  assert.deepEqual([code, stderr, json.status, json.exit_code], [0, "", "success", 0]);
  assert.deepEqual(json.results, { raw_output: "café\n" });
  const stored = Deno.readFileSync(`${project.evidence}/${json.scan_id}-demo/scan.txt`);
  assert.equal(json.output_hash, `sha256:${createHash("sha256").update(stored).digest("hex")}`);
});

Deno.test("refusals exit with 1, and wrong usage with 2", async () => {
  using project = tempProject({ [FILE]: ECHO, "gone.clad.toml": manifest(["no-such-program"]) });
  const refusal = async (...args: string[]) => {
    const { code, json } = await cli(project, [...args, "--json"]);
    return [code, json.error.code];
  };
  assert.deepEqual(await refusal("run", FILE, "--arg", "word=a;b"), [1, "invalid_arguments"]);
  assert.deepEqual(await refusal("run", "gone.clad.toml"), [1, "program_not_found"]);
  assert.deepEqual(await refusal("run", FILE, "--no-such-flag"), [2, "usage"]);
  const { code, stdout, stderr } = await cli(project, ["run", "absent.clad.toml"]);
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^Error: [^\n]*absent\.clad\.toml[^\n]*\n$/);
});

Deno.test("a tool that fails exits with 3, and never sees the caller's secrets", async () => {
  using project = scripted("env >&2; exit 9");
  const { code, json } = await cli(project, ["run", FILE], { env: { API_TOKEN: "hidden" } });
  assert.deepEqual([code, json.status, json.exit_code], [3, "error", 9]);
  assert.match(json.stderr, /^PATH=/m);
  assert.doesNotMatch(json.stderr, /API_TOKEN|hidden/);
});

Deno.test("a deadline stops a tool that ignores SIGTERM", async () => {
  using project = scripted("trap '' TERM; echo $$; exec sleep 600", {
    tool: "timeout_seconds = 2",
  });
  const { json } = await cli(project, ["run", FILE], { env: { TOOLCLAD_KILL_GRACE_MS: "50" } });
  assert.equal(json.status, "timeout");
  assert.match(json.results.raw_output, /^\d+\n$/);
  await eventually(() => !isAlive(Number(json.results.raw_output)), "the tool to end");
});

Deno.test("SIGINT stops the tool's whole group and exits with 130", async () => {
  using project = scripted("sleep 600 & echo $! > $DIR/pid; wait");
  const child = startCli(project, ["run", FILE]);
  const pid = await pidIn(project.path("pid"));
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  await child.stdin.close();
  await eventually(() => !isAlive(pid), "the tool's child to end");
});

Deno.test("large XML is parsed, and a closed stdout ends the program quietly", async () => {
  using project = scripted(
    `echo '<r>'; yes '<p a="1">some text</p>' | head -n 100000; echo '</r>'`,
    { output: 'format = "xml"' },
  );
  const { json } = await cli(project, ["run", FILE]);
  assert.equal(json.status, "success");
  assert.equal(JSON.stringify(json.results).split("some text").length - 1, 100_000);

  const child = startCli(project, ["run", FILE]);
  await Promise.all([child.stdout.cancel(), child.stdin.close()]);
  assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 141]);
});

Deno.test("a full disk behind stdout is one line, and exit 3 if the tool ran", async () => {
  using project = tempProject({ [FILE]: ECHO });
  const ran = /^Error: call \S+ ended as success, but .*: no space left on device: stdout\n$/;
  for (
    const [args, expected, message] of [
      [["run", FILE, "--arg", "word=a"], 3, ran],
      [["run", FILE, "--arg", "word=a", "--json"], 3, ran],
      [["run", FILE, "--json"], 1, /^Error: missing required argument 'word'/],
      [["list", "--json"], 1, /^Error: no space left on device: stdout\n$/],
    ]
  ) {
    const { code, stderr } = await new Deno.Command("/bin/sh", {
      args: ["-c", '"$@" > /dev/full', "-", ...TOOLCLAD, ...args],
      cwd: project.dir,
      clearEnv: true,
      env: cliEnv(project),
    }).output();
    assert.match(new TextDecoder().decode(stderr), message);
    assert.equal(code, expected);
  }
});
