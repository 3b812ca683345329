import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { openToolbox } from "../../mod.ts";
import { judgeVersion } from "../../src/process/floor.ts";
import { commandToml, refuses, refusesToLoad, rejects } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject } from "../support/project.ts";

Deno.test("versions are compared part by part, as numbers", () => {
  const judge = (min_version: string, printed: string, version_pattern?: string) =>
    judgeVersion("x", { min_version, version_pattern, version_args: [] }, printed);
  judge("2.31", "git version 2.100.0");
  judge("2.31", "git version 2.31.0.windows.1");
  judge("1.6.0", "jq-1.6");
  judge("252", "systemd 252 (2.1)", String.raw`systemd (?P<version>\d+)`);
  for (const printed of ["curl 7.9.1 libz/9.9", "7.75.99", "sqlite3 v6.80"]) {
    refuses(() => judge("7.76", printed), "program_not_found", /7\.76 or later, but it is [67]\./);
  }
  refuses(() => judge("1", "usage: x"), "program_not_found", /printed no version, only 'usage: x'/);
});

Deno.test("a floor that cannot be applied is a load error", () => {
  const floor = (keys: string) => commandToml(["x"], { tool: `[tool.programs.x]\n${keys}` });
  refusesToLoad(floor('min_version = "v2"'), /'v2' is not a version/);
  refusesToLoad(floor('min_version = "2"\nversion_pattern = "(.)"'), /no group named version/);
  refusesToLoad(floor('min_version = "2"\nversion_pattern = "("'), /version_pattern is invalid/);
});

/** A project whose tool runs `echo`, which the operator has named to be a script. */
async function withStandIn(tool = "") {
  const project = libraryProject({
    "tools/probe.clad.toml": commandToml(["echo"], {
      tool: `${tool}\n[tool.programs.echo]\nmin_version = "2.0"`,
      command: 'env.KEY = "{_secret:key}"',
      output: 'format = "text"',
    }),
    "work/.keep": "",
  }, { TOOLCLAD_SECRET_KEY: "hunter2" });
  const asked = project.path("work/asked");
  project.write(
    "toolclad.toml",
    `roots.work = "work"\nruntime.programs.echo = "${project.path("x")}"`,
  );
  const toolbox = await openToolbox(project.path("tools"));
  return {
    toolbox,
    asked,
    install(answer: string) {
      const ask = `echo "asked$KEY" 2>/dev/null >> ${asked}; ${answer}`;
      project.write(
        "x",
        `#!/bin/sh\nif [ "$1" = --version ]; then ${ask}; else echo ran; fi`,
        0o755,
      );
    },
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

Deno.test("a program is asked once, with no secret, and again when its file changes", async () => {
  await using standIn = await withStandIn();
  const { toolbox, asked, install } = standIn;
  await rejects(
    toolbox.call("probe"),
    "program_not_found",
    /correct it under \[runtime\.programs\]/,
  );
  install("echo 2.1 >&2");
  await toolbox.call("probe", {}, { dryRun: true });
  assert.equal(existsSync(asked), false);
  for (const { results } of await Promise.all([1, 2, 3].map(() => toolbox.call("probe")))) {
    assert.equal(results.raw_output, "ran\n");
  }
  assert.equal(Deno.readTextFileSync(asked), "asked\n");
  install("echo 1.99.9");
  await rejects(toolbox.call("probe"), "program_not_found", /2\.0 or later, but .*\/x is 1\.99\.9/);
  install("echo libc.so.6.1 is missing; exit 127");
  await rejects(toolbox.call("probe"), "program_not_found", /--version failed \(libc/);
});

Deno.test("a call that is not approved asks nothing", async () => {
  await using standIn = await withStandIn("human_approval = true");
  standIn.install("echo 2.0");
  await rejects(standIn.toolbox.call("probe"), "approval_required", /approv/);
  assert.equal(existsSync(standIn.asked), false);
});

Deno.test("a program that never answers is refused", async () => {
  await using standIn = await withStandIn();
  standIn.install("echo 2.0; sleep 600");
  await rejects(standIn.toolbox.call("probe"), "program_not_found", /did not end within/);
});

testWith(
  ["bwrap"],
  "a confined tool's program is asked in a sandbox that it cannot write",
  async () => {
    await using standIn = await withStandIn('[tool.sandbox]\nwrite = ["work"]');
    standIn.install("echo 2.0");
    assert.equal((await standIn.toolbox.call("probe")).results.raw_output, "ran\n");
    assert.equal(existsSync(standIn.asked), false);
  },
);
