import assert from "node:assert/strict";
import { testWith } from "../../support/needs.ts";
import { eventually, isAlive, withEnv } from "../../support/project.ts";
import { openShell } from "./shell.ts";

for (const startup of ["sh", "bash --norc"]) {
  for (const sentinel of [true, false]) {
    const name = `output is what a terminal would show (${startup}, sentinel: ${sentinel})`;
    testWith(["script"], name, async () => {
      await using shell = await openShell({ startup, sentinel });
      assert.equal(await shell.output(String.raw`printf '1%%\r2%%\rdone\n'`), "done\n");
      const slow = String.raw`printf '1%%\r'; sleep 0.1; printf '2%%\r'; sleep 0.1; echo done`;
      assert.equal(await shell.output(slow), "done\n");
      assert.equal(await shell.output(String.raw`printf 'a\r\nb\r\n'`), "a\nb\n");
      assert.equal(await shell.output(String.raw`printf 'a\nworking for a long time\r'`), "a\n");
      assert.equal(await shell.output("echo next"), "next\n");
    });
  }
}

testWith(["script"], "odd output is exact, or is warned of", async () => {
  using _ = withEnv({ TZ: "Asia/Tokyo", LC_ALL: "de_DE.UTF-8" });
  await using shell = await openShell();
  const exact = await shell.call(`echo "é 'q' 9007199254740993 [::1] $TZ $LC_ALL"`);
  assert.equal(exact.results.output, "é 'q' 9007199254740993 [::1] Asia/Tokyo C.UTF-8\n");
  assert.equal(exact.warnings, undefined);
  assert.equal(await shell.output("true"), "");
  const latin = await shell.call(String.raw`printf 'caf\351\n'`);
  assert.equal(latin.results.output, "caf\ufffd\n");
  assert.match(latin.warnings[0], /not UTF-8/);
  assert.equal(await shell.output("printf '%020000d\\n' 0"), `${"0".repeat(20_000)}\n`);
});

testWith(["script"], "a program that SIGSTOP has stopped is ended without any wait", async () => {
  await using shell = await openShell({ tool: "timeout_seconds = 3" });
  // Longer than `eventually` waits, so the test fails if the grace is waited out.
  using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: "40000" });
  const pid = Number(await shell.output("echo $$"));
  Deno.kill(pid, "SIGSTOP");
  let answer;
  shell.call("echo unheard").then((envelope) => answer = envelope);
  const { status, error } = await eventually(() => answer, "the answer");
  assert.deepEqual([status, error], ["timeout", "timed out after 3 s; the session has ended"]);
  assert.ok(!isAlive(pid));
  assert.equal((await shell.call("true")).results.session_state, "restarted");
});
