import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";
import { manifestText } from "../catalogue/bench.ts";
import { cli } from "../support/cli.ts";
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";
import { addPacks, agentOn } from "./servers/agent.ts";
import { checkServerPacks, SERVER_NEEDS, SERVER_PACKS } from "./servers/all.ts";
import { startMachine } from "./servers/machine.ts";

testWith(SERVER_NEEDS, "the server packs, on a private machine", async (t) => {
  await using machine = await startMachine();
  addPacks(machine.project, SERVER_PACKS);
  await using session = await connectStdio(machine.project, ["tools", "--root", "system=/"], {
    launcher: machine.launcher,
    onElicit: APPROVE,
    // Neither may change an answer.
    env: { TZ: "Asia/Tokyo", LC_ALL: "de_DE.UTF-8" },
  });
  await checkServerPacks(t, machine, agentOn(session));
});

Deno.test("the server packs pass the strict lint and their recorded cases", async () => {
  using project = tempProject();
  const files = SERVER_PACKS.map((name) => `${REPO}/examples/packs/${name}.clad.toml`);
  for (const command of [["validate", "--strict"], ["test", "--cases"]]) {
    const { code, stdout, stderr } = await cli(project, [...command, ...files]);
    assert.equal(code, 0, stdout + stderr);
  }
});

Deno.test("only these commands of the server packs change anything", () => {
  const operations = SERVER_PACKS.flatMap((pack) =>
    compileManifest(manifestText(pack), {}).operations
  );
  const changes = operations.filter(({ tool }) => !tool.read_only)
    .map(({ name, riskTier, tool }) =>
      `${name} ${riskTier}${tool.destructive ? " destructive" : ""}`
    );
  assert.deepEqual(changes, [
    "systemd.start medium",
    "systemd.stop high destructive",
    "systemd.restart high destructive",
    "systemd.reload medium",
    "systemd.enable medium",
    "systemd.disable high destructive",
    "systemd.daemon-reload medium",
    "host.signal high destructive",
  ]);
});
