/** The quicker faults of `deno task stress`, on the build under test. */
import { Workspace } from "../../scripts/bench/workspace.ts";
import { FAULTS } from "../../scripts/stress/faults/mod.ts";
import { endure } from "../../scripts/stress/scene.ts";
import { cliEnv, TOOLCLAD } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";

const PROMISES = {
  "silent-connections": "silent connections neither end the server nor keep a caller out",
  "failed-accept": "the server listens on after a failed accept",
  "busy-caller": "a busy caller gives way to another",
  "request-flood": "a flood of requests is refused to the caller that sends it",
  "full-disk": "an output that does not fit is removed, and prune works on a full disk",
  "retention": "the server keeps its outputs within max_bytes and max_age",
  "killed": "what a killed call wrote is removed, and what a running one wrote is not",
  "secrets": "cut, nested and encoded secrets, and the operator's patterns, are redacted",
  "same-size-rewrite": "--watch sees a rewrite that keeps the size and the time",
};

for (const [name, promise] of Object.entries(PROMISES)) {
  testWith(["/proc/self/status", ...FAULTS[name].needs ?? []], promise, async () => {
    const workspace = new Workspace();
    const { TOOLCLAD_EVIDENCE_DIR: _, ...env } = cliEnv({
      path: (name) => `${workspace.dir}/${name}`,
    });
    await endure({ workspace, cli: TOOLCLAD, env }, FAULTS[name]).finally(() => workspace.remove());
  });
}
