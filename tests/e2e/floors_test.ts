import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { commandToml } from "../support/manifests.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

testWith(["git"], "run and doctor refuse an old program, until a newer one is named", async () => {
  using project = tempProject({
    "tools/probe.clad.toml": commandToml(["git"], {
      tool: '[tool.programs.git]\nmin_version = "99.1"',
      output: 'format = "text"',
    }),
  });
  const newer = project.write("bin/git", "#!/bin/sh\necho git version 99.10\n", 0o755);
  project.write("toolclad.toml", `[runtime]\npath = ["${project.path("bin")}"]`);
  for (const args of [["run", "probe"], ["doctor"]]) {
    const { code, stdout, stderr } = await cli(project, args);
    assert.equal(code, 1);
    assert.match(stdout + stderr, /'git' must be version 99\.1 or later, but \S+ is 2\./);
  }
  project.write("toolclad.toml", `[runtime.programs]\ngit = "${newer}"`);
  assert.equal((await cli(project, ["doctor"])).code, 0);
  assert.equal(
    (await cli(project, ["run", "probe"])).json.results.raw_output,
    "git version 99.10\n",
  );
});
