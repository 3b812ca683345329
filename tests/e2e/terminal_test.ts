import assert from "node:assert/strict";
import { cli, cliEnv, TOOLCLAD } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { eventually, type TempProject, tempProject } from "../support/project.ts";

const manifest = (exec: string[], tool = "") =>
  `[tool]\nname = "t"\nbinary = "${exec[0]}"\n${tool}\n[command]\nexec = ${
    JSON.stringify(exec)
  }\n[output]`;

/** Starts toolclad on a real terminal. `screen()` is all that it has shown so far. */
function onTerminal(project: TempProject, args: string[], env: Record<string, string> = {}) {
  const line = [...TOOLCLAD, ...args].map((word) => `'${word}'`).join(" ");
  const child = new Deno.Command("/usr/bin/script", {
    args: ["-qefc", line, "/dev/null"],
    cwd: project.dir,
    clearEnv: true,
    env: cliEnv(project, { TERM: "xterm", ...env }),
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keyboard = child.stdin.getWriter();
  let screen = "";
  const shown = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) screen += text;
  })();
  return {
    screen: () => screen,
    type: (text: string) => keyboard.write(new TextEncoder().encode(text)),
    async end() {
      const [{ code }] = await Promise.all([child.status, shown]);
      await keyboard.close().catch(() => {});
      return { code, screen };
    },
  };
}

testWith(
  ["script"],
  "a long run shows its elapsed time on a terminal, and nowhere else",
  async () => {
    using project = tempProject({ "t.clad.toml": manifest(["sleep", "2"]) });
    const [terminal, piped] = await Promise.all([
      onTerminal(project, ["run", "t.clad.toml"]).end(),
      cli(project, ["run", "t.clad.toml"]),
    ]);
    assert.match(terminal.screen, /t: running for 1 s[^]*"status": "success"/);
    assert.deepEqual([piped.stderr, piped.json.status], ["", "success"]);
  },
);

testWith(["script"], "colour is for terminals, and obeys NO_COLOR", async () => {
  using project = tempProject();
  const error = async (env = {}) =>
    (await onTerminal(project, ["run", "x.toml"], env).end()).screen;
  assert.ok((await error()).includes("\x1b[31mError:\x1b[0m cannot read"));
  assert.match(await error({ NO_COLOR: "1" }), /^Error: cannot read/);
  assert.match((await cli(project, ["run", "x.toml"])).stderr, /^Error: cannot read/);
});

testWith(["script"], "run shows the plan on a terminal, and runs it only on a yes", async () => {
  using project = tempProject({
    "t.clad.toml": manifest(["echo", "did-run"], "human_approval = true"),
  });
  for (
    const [answer, code, outcome] of [["n", 1, /declined at the terminal/], [
      "y",
      0,
      /"raw_output": "did-run/,
    ]] as const
  ) {
    const terminal = onTerminal(project, ["run", "t.clad.toml"], { USER: "operator-1" });
    await eventually(
      () => /echo did-run[^]*Run it\? \[y\/N\]/.test(terminal.screen()),
      "the question",
    );
    await terminal.type(`${answer}\n`);
    const ended = await terminal.end();
    assert.equal(ended.code, code);
    assert.match(ended.screen, outcome);
  }
  const [, approved] = (await cli(project, ["evidence", "list", "--json"])).json.calls;
  const shown = await cli(project, ["evidence", "show", approved.scan_id, "--json"]);
  assert.match(shown.stdout, /"approver": "operator-1"/);
});
