import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { FIRST_DESCRIPTOR } from "../../../src/process/sandbox/descriptors.ts";
import { systemCallFilter } from "../../../src/process/sandbox/system_calls.ts";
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
  // bwrap reads two of those from descriptors, which by hand is done with the shell.
  writeFileSync("hosts", "127.0.0.1 localhost\n");
  writeFileSync("filter", systemCallFilter(false));
  const opening = `exec "$@" ${FIRST_DESCRIPTOR}<hosts ${FIRST_DESCRIPTOR + 1}<filter`;
  const sandbox = argv.slice(0, argv.indexOf("--") + 1);
  const echo = ["/bin/sh", "-c", opening, "sh", ...sandbox, "/bin/echo", "hello"];
  return medians({ rounds: 200, warmUp: 30 }, {
    toolclad: timed(echoCall(library)),
    bare: timed(async () => assert.equal(await bareSpawn(echo), "hello\n")),
  });
});
