import assert from "node:assert/strict";
import { cli, cliEnv, TOOLCLAD } from "../support/cli.ts";
import { findProgram, testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { manifest } from "./serve_fixture.ts";

const ARGS =
  `[args.mode]\ntype = "enum"\nallowed = ["fast", "full", "f x"]\n[args.more]\ntype = "string"`;

function greeter() {
  const project = tempProject({
    "tools/greet.clad.toml": manifest("greet", ["echo", "{mode}", "{more}"], { args: ARGS }),
  });
  project.write(
    "bin/toolclad",
    `#!/bin/sh\nexec ${TOOLCLAD.map((word) => `'${word}'`).join(" ")} "$@"\n`,
    0o755,
  );
  return project;
}

Deno.test("commands, flags, tools, arguments and values are offered where they fit", async () => {
  using project = greeter();
  const cases = {
    "ev": "evidence",
    "evidence sh": "show",
    "serve --replies ": "full compact",
    "run --tools tools ": "greet",
    "run greet --arg mode=fast --arg ": "more=",
    "test tools/greet.clad.toml --arg mode=": "mode=fast mode=full",
    "run --tools absent ": "",
    "schema --form": "--format",
  };
  for (const [line, expected] of Object.entries(cases)) {
    const { stdout, stderr } = await cli(project, ["completions", "--", ...line.split(" ")]);
    assert.deepEqual([stdout.trim().replaceAll("\n", " "), stderr], [expected, ""], line);
  }
});

/** Each types a line and a tab in a terminal, or asks the shell what a tab would give. */
const DRIVERS = {
  bash: `source <(toolclad completions bash); COMP_LINE=$LINE COMP_POINT=\${#LINE}; _toolclad
    echo "\${LINE%=*}=\${COMPREPLY[*]}"`,
  fish: `toolclad completions fish | source; echo toolclad run greet --arg (complete -C $LINE)`,
  zsh: `zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell 'autoload compinit; compinit -D -u; source <(toolclad completions zsh); alias -g END=">typed"'
    zpty -w shell "$LINE"$'\\t\\C-aecho \\C-e END; exit'; zpty -r shell >/dev/null; cat typed`,
};

for (const [shell, script] of Object.entries(DRIVERS)) {
  testWith([shell], `${shell} completes an argument's value`, async () => {
    using project = greeter();
    const env = cliEnv(project, {
      PATH: `${project.path("bin")}:/usr/bin:/bin`,
      LINE: "toolclad run greet --arg mode=fa",
      TERM: "xterm",
      XDG_CONFIG_HOME: project.dir,
      XDG_DATA_HOME: project.dir,
    });
    const signal = AbortSignal.timeout(60_000);
    const options = { args: ["-c", script], cwd: project.dir, clearEnv: true, env, signal };
    const { stdout, stderr } = await new Deno.Command(findProgram(shell)!, options).output();
    assert.equal(
      new TextDecoder().decode(stdout),
      "toolclad run greet --arg mode=fast\n",
      new TextDecoder().decode(stderr),
    );
  });
}
