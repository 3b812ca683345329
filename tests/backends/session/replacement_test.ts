import assert from "node:assert/strict";
import { openToolbox } from "../../../mod.ts";
import { testWith } from "../../support/needs.ts";
import { eventually, isAlive, libraryProject } from "../../support/project.ts";

const MANIFEST = `[tool]
name = "sh"
allow_interpreter = true
[session]
startup_command = "sh"
ready_pattern = "ready> "
env = { PS1 = "ready> " }
[session.commands]
pid = { pattern = 'echo \\$\\$', description = "d" }
write = { pattern = "echo written", description = "d", risk_tier = "medium" }
[output]`;

async function started(toolbox) {
  return Number((await toolbox.call("sh.pid", { command: "echo $$" })).results.output);
}

testWith(
  ["script"],
  "a risky command is not sent to a session that was just replaced",
  async () => {
    using project = libraryProject({ "tools/sh.clad.toml": MANIFEST });
    const toolbox = await openToolbox(project.dir);
    try {
      await started(toolbox);
      project.write("tools/sh.clad.toml", `${MANIFEST}\n# edited`);
      await toolbox.reload();
      const write = () => toolbox.call("sh.write", { command: "echo written" });
      assert.match((await write()).error!, /earlier state is gone and nothing was sent/);
      assert.match(String((await write()).results.output), /written/);
    } finally {
      await toolbox.close();
    }
  },
);

testWith(["script"], "a session ends when its manifest is deleted", async () => {
  using project = libraryProject({ "tools/sh.clad.toml": MANIFEST });
  const toolbox = await openToolbox(project.dir);
  try {
    const pid = await started(toolbox);
    assert.ok(isAlive(pid));
    Deno.removeSync(project.path("tools/sh.clad.toml"));
    await toolbox.reload();
    await eventually(() => !isAlive(pid), "the session's end");
  } finally {
    await toolbox.close();
  }
});
