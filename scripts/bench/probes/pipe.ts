/** A pipe of three stages over one file, against the same line in the shell. */
import assert from "node:assert/strict";
import { medians, timed } from "../rounds.ts";
import { bareSpawn, probe, succeeded } from "./support.ts";

probe(({ execute, loadManifest }, [file, line]) => {
  const tool = loadManifest(file!);
  const shell = ["/bin/sh", "-c", `PATH=/usr/bin:/bin; ${line}`];
  const answers = new Set<unknown>();
  return medians({ rounds: 9, warmUp: 1 }, {
    toolclad: timed(async () => answers.add(succeeded(await execute(tool)).raw_output)),
    bare: timed(async () => answers.add(await bareSpawn(shell))),
  }).finally(() => assert.equal(answers.size, 1));
});
