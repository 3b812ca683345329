/** Tools that do not end by themselves. */
import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { stringifyToml } from "../../../src/core/toml/library.ts";
import { ended, type Fault, until } from "../scene.ts";

const CALLS = 20;
/** The deadline of 3 s and the grace of 2 s, with some to spare on a busy machine. */
const LATEST_MS = 7000;

export const endlessBody: Fault = {
  async play(scene) {
    let open = 0;
    const mock = createServer((_, response) => {
      const timer = setInterval(() => response.write("x"), 200);
      open++;
      response.on("close", () => (clearInterval(timer), open--));
    });
    await new Promise<void>((resolve) => mock.listen(0, "127.0.0.1", resolve));
    try {
      const url = `http://127.0.0.1:${(mock.address() as AddressInfo).port}/`;
      const tool = { name: "drip", description: "Never ends", timeout_seconds: 1 };
      const text = stringifyToml({ tool, http: { method: "GET", url }, output: {} });
      Deno.writeTextFileSync(join(scene.project.dir, "tools/drip.clad.toml"), text);
      await scene.start();
      const caller = await scene.connect();
      await Promise.all(Array.from({ length: CALLS }, () => ended(caller, "drip", {}, "timeout")));
      await until("the server to hang up on the mock", () => open === 0);
    } finally {
      mock.close().closeAllConnections();
    }
    return `${CALLS} calls to a body that never ends each timed out, and hung up`;
  },
};

export const stoppedSession: Fault = {
  needs: ["script"],
  tools: {
    shell: stringifyToml({
      tool: {
        name: "shell",
        binary: "sh",
        mode: "session",
        allow_interpreter: true,
        timeout_seconds: 3,
      },
      session: {
        startup_command: "sh",
        ready_pattern: "ready> ",
        env: { PS1: "ready> " },
        commands: { run: { description: "Runs a line", pattern: ".+" } },
      },
      output: { format: "json" },
    }),
  },
  async play(scene) {
    await scene.start();
    const caller = await scene.connect();
    const { results } = await ended(caller, "shell__run", { command: "echo $$" }, "success");
    Deno.kill(parseInt(String(results.output)), "SIGSTOP");
    const { duration_ms } = await ended(caller, "shell__run", { command: "echo" }, "timeout");
    assert.ok(duration_ms < LATEST_MS, `it answered after ${duration_ms} ms`);
    const next = await ended(caller, "shell__run", { command: "echo again" }, "success");
    assert.match(String(next.results.output), /again/);
    return `a stopped session with a deadline of 3 s answered after ${duration_ms} ms`;
  },
};
