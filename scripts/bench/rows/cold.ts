import assert from "node:assert/strict";
import type { Startable } from "../builds.ts";
import { echoManifest } from "../manifests.ts";
import { medians, timed } from "../rounds.ts";
import type { Figure } from "../row.ts";
import { run } from "../workspace.ts";

export async function cold({ runtime, workspace, cli, empty }: Startable): Promise<Figure[]> {
  const project = workspace.project({ "tools/echo.clad.toml": echoManifest() });
  const argv = [...cli, "run", "tools/echo.clad.toml", "--arg", "message=hello"];
  const times = await medians({ rounds: 40, warmUp: 3 }, {
    measured: timed(async () =>
      assert.equal(JSON.parse(await run(project, argv)).results.raw_output, "hello\n")
    ),
    base: timed(() => run(project, empty)),
  });
  const work = "Cold `run` of an echo tool, ledger on";
  const target = runtime === "node" ? 1.9 : 2.4;
  return [{ work, baseline: "an empty program", unit: "ms", target, ...times }];
}
