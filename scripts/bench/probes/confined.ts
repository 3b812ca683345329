import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { medians, timed } from "../rounds.ts";
import { bareSpawn, echoCall, probe, succeeded } from "./support.ts";

probe(async (library) => {
  // A sandbox's first process is bwrap, so this tool prints the very arguments that toolclad uses.
  const { raw_output } = succeeded(
    await library.execute(library.loadManifest("tools/sandbox_argv.clad.toml")),
  );
  const argv = String(raw_output).split("\0");
  assert.match(argv[0]!, /bwrap$/);
  // That call's own folders have been removed since.
  for (const [at, flag] of argv.entries()) {
    if (flag === "--bind") mkdirSync(argv[at + 1]!, { recursive: true });
  }
  // The baseline goes without what toolclad hands over on descriptors, the filter included.
  argv.splice(argv.indexOf("--seccomp"), 2);
  argv.splice(argv.indexOf("--file"), 3);
  const echo = [...argv.slice(0, argv.indexOf("--") + 1), "/bin/echo", "hello"];
  return medians({ rounds: 200, warmUp: 30 }, {
    toolclad: timed(echoCall(library)),
    bare: timed(async () => assert.equal(await bareSpawn(echo), "hello\n")),
  });
});
