import assert from "node:assert/strict";
import { eventually } from "../support/project.ts";
import { startFleet, testWithFleet } from "./fleet.ts";
import { TERMINAL, TERMINAL_NEEDS } from "./tools.ts";

testWithFleet(TERMINAL_NEEDS, "a drain waits for a call that it has passed on", async () => {
  await using fleet = await startFleet({
    files: TERMINAL,
    flags: ["--token-file", "tokens.toml", "--drain", "60"],
  });
  const [home, between] = fleet.replicas;
  const [atHome, elsewhere] = await fleet.connectToEach();
  await atHome.call("db__sql", { command: "CREATE TABLE kept AS SELECT 42 AS n;" });

  Deno.kill(home.pid, "SIGSTOP");
  const passed = elsewhere.call("db__sql", { command: "SELECT n FROM kept;" });
  try {
    await eventually(() => fleet.postgres.sql("select 1 from toolclad.messages"), "the message");
    between.stop();
    await eventually(() => between.logs("draining").length, "the drain");
    assert.equal((await fetch(new URL("/healthz", between.url), { method: "HEAD" })).status, 200);
  } finally {
    Deno.kill(home.pid, "SIGCONT");
  }
  assert.equal((await passed).data?.results.output, "42\n");
});
