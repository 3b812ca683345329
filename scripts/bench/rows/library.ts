/** Calls through the library, in a process that is already warm. */
import { echoManifest, manifest, mixedManifest } from "../manifests.ts";
import type { Figure, Row } from "../row.ts";

type Times = Record<"toolclad" | "bare", number>;

const BARE_SPAWN = "a bare spawn in its own group";

function figure(work: string, baseline: string, target: number, times: Times): Figure {
  return { work, baseline, unit: "ms", target, measured: times.toolclad, base: times.bare };
}

export const warm: Row = async ({ workspace, probe }) => {
  const project = workspace.project({ "tools/echo.clad.toml": echoManifest() });
  const times = await probe<Times & { execa: number }>("warm", project);
  const work = "Warm library call, output stored";
  return [
    figure(work, BARE_SPAWN, 1.35, times),
    figure(work, "`execa` 9", 1, { ...times, bare: times.execa }),
  ];
};

export const plan: Row = async ({ workspace, probe }) => {
  const project = workspace.project({ "tools/mixed.clad.toml": mixedManifest("mixed") });
  const work = "Validating six mixed arguments and planning argv";
  return [figure(work, BARE_SPAWN, 0.005, await probe("plan", project))];
};

export const burst: Row = async ({ workspace, probe }) => {
  const [calls, seconds] = ["200", "0.05"];
  const project = workspace.project({
    "tools/sleep.clad.toml": manifest("sleep", ["sleep", seconds]),
  });
  const times = await probe<Times>("burst", project, calls, seconds);
  return [figure(`${calls} calls at once of a 50 ms tool`, "the same, bare", 1.4, times)];
};

export const confined: Row = async ({ workspace, probe }) => {
  const tool = { sandbox: { network: false } };
  const project = workspace.project({
    "tools/echo.clad.toml": echoManifest(tool),
    "tools/sandbox_argv.clad.toml": manifest("sandbox_argv", ["cat", "/proc/1/cmdline"], { tool }),
  });
  return [
    figure(
      "A confined call",
      "bubblewrap with the same filter",
      1.2,
      await probe("confined", project),
    ),
  ];
};
