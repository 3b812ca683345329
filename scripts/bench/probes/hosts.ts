/** Calls on hosts, against bare ssh over masters of its own. Each host has its own connection. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { inTurns } from "../../../src/hosts/in_turns.ts";
import { medians, timed } from "../rounds.ts";
import { bareSpawn, probe, succeeded } from "./support.ts";

probe(async ({ openToolbox }, [config, width, rounds, ...on]) => {
  const ssh = (host: string): string[] => ["-F", config!, "-S", `${host}.sock`, host];
  const masters = await inTurns(on, Number(width), async (host) => {
    const master = spawn("/usr/bin/ssh", ["-M", ...ssh(host), "echo up; exec cat"]);
    await once(master.stdout, "data");
    return master;
  });
  const toolbox = await openToolbox("tools");
  try {
    return await medians({ rounds: Number(rounds), warmUp: 2 }, {
      toolclad: timed(async () =>
        succeeded(await toolbox.call("echo", { message: "hello" }, { on }))
      ),
      bare: timed(() =>
        inTurns(
          on,
          Number(width),
          async (host) =>
            assert.equal(
              await bareSpawn(["/usr/bin/ssh", ...ssh(host), "/bin/echo hello"]),
              "hello\n",
            ),
        )
      ),
    });
  } finally {
    for (const master of masters) master.kill();
    await toolbox.close();
  }
});
