import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { testWith } from "../support/needs.ts";
import { eventually, isAlive, tempProject, withEnv } from "../support/project.ts";
import { run, sh } from "./support.ts";

Deno.test("gives the exit code and both streams", async () => {
  using project = tempProject();
  const result = await run(project, sh("echo out; echo err >&2; exit 7"));
  assert.deepEqual(
    [result.ended, result.exitCode, result.out, result.err, result.stdoutTruncated],
    ["exit", 7, "out\n", "err\n", false],
  );
});

Deno.test("a death by signal is exit code -1 and names the signal", async () => {
  using project = tempProject();
  const result = await run(project, sh("kill -USR1 $$"));
  assert.deepEqual([result.ended, result.exitCode, result.signal], ["exit", -1, "SIGUSR1"]);
});

Deno.test("the environment is rebuilt from an allowlist", async () => {
  using project = tempProject();
  using _ = withEnv({
    TOOLCLAD_SECRET_KEY: "secret",
    HOME: "/somewhere",
    TZ: "UTC",
    LANG: undefined,
    LC_ALL: undefined,
    TERM: undefined,
  });
  const result = await run(project, ["env"], { env: { OWN: "a b" }, extraPath: ["/opt/x"] });
  assert.deepEqual(result.out.trim().split("\n").sort(), [
    "HOME=/somewhere",
    "NO_COLOR=1",
    "OWN=a b",
    "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/x",
    "TZ=UTC",
  ]);
});

Deno.test("runs in the scratch folder, or in the root that it is given", async () => {
  using project = tempProject();
  assert.equal((await run(project, ["pwd"])).out, `${project.evidence}/call-work\n`);
  assert.equal((await run(project, ["pwd"], { cwd: project.dir })).out, `${project.dir}\n`);
});

Deno.test("stdin is empty or fed, and need not be read", async () => {
  using project = tempProject();
  const stdin = new Uint8Array(3_000_000);
  assert.equal((await run(project, ["wc", "-c"])).out.trim(), "0");
  assert.equal((await run(project, ["wc", "-c"], {}, { stdin })).out.trim(), "3000000");
  assert.equal((await run(project, ["wc", "-c"], {}, { stdin: stdin.slice(0, 0) })).exitCode, 0);
  assert.equal((await run(project, ["true"], {}, { stdin })).exitCode, 0);
});

Deno.test("a background child on the tool's stdout is killed, not waited for", async () => {
  using project = tempProject();
  const result = await run(project, sh("sleep 600 & echo $!"));
  assert.deepEqual([result.ended, result.exitCode], ["exit", 0]);
  await eventually(() => !isAlive(Number(result.out)), "the group to be gone");
});

testWith(["setsid"], "a child that left the group costs neither time nor output", async () => {
  using project = tempProject();
  for (const escapee of ["exec sleep 600", "while echo . >&2; do :; done"]) {
    const script = `rm -f pid; setsid sh -c 'echo $$ > pid; ${escapee}' &
      until [ -s pid ]; do sleep 0.01; done; head -c 500000 /dev/zero`;
    const result = await run(project, sh(script));
    const pid = Number(Deno.readTextFileSync(`${project.evidence}/call-work/pid`));
    await run(project, sh(`kill -KILL ${pid}`));
    assert.deepEqual([result.ended, result.stdout.length], ["exit", 500000]);
  }
});

Deno.test("a deadline is a timeout, whatever the tool then does", async () => {
  using project = tempProject();
  using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: "200" });
  const [stubborn, polite] = await Promise.all(
    ["trap '' TERM", "trap 'exit 0' TERM"].map((trap) =>
      run(project, sh(`${trap}; echo partial; sleep 600 & wait`), {}, { timeoutMs: 1500 })
    ),
  );
  assert.deepEqual([stubborn.ended, stubborn.signal], ["timeout", "SIGKILL"]);
  assert.deepEqual([polite.ended, polite.exitCode], ["timeout", 0]);
  assert.deepEqual([stubborn.out, polite.out], ["partial\n", "partial\n"]);
});

Deno.test("cancelling gives the whole group its grace period", async () => {
  using project = tempProject();
  using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: "60000" });
  const cancel = new AbortController();
  const child = "trap 'sleep 0.2; echo tidied; exit' TERM; : > ready; while :; do sleep 0.05; done";
  const result = run(project, sh(`(${child}) & wait`), { cwd: project.dir }, {
    signal: cancel.signal,
  });
  await eventually(() => existsSync(project.path("ready")));
  cancel.abort();
  assert.deepEqual([(await result).ended, (await result).out], ["cancelled", "tidied\n"]);
});

Deno.test("a call that is already cancelled starts nothing", async () => {
  using project = tempProject();
  const signal = AbortSignal.abort();
  const result = await run(project, ["touch", project.path("ran")], {}, { signal });
  assert.deepEqual([result.ended, existsSync(project.path("ran"))], ["cancelled", false]);
});

Deno.test("100 MB of output is drained, and only the cap is kept", async () => {
  using project = tempProject();
  const result = await run(project, sh("head -c 100000000 /dev/zero; echo done >&2"), {}, {
    maxBytes: 1000,
  });
  assert.deepEqual([result.stdout.length, result.stdout.buffer.byteLength], [1000, 1000]);
  assert.deepEqual([result.stdoutTruncated, result.stderrTruncated], [true, false]);
  assert.deepEqual([result.exitCode, result.err], [0, "done\n"]);
});

Deno.test("bytes arrive as they were written, however they are split", async () => {
  using project = tempProject();
  const result = await run(
    project,
    sh(String.raw`printf '\342'; sleep 0.1; printf '\202\254\377'`),
  );
  assert.deepEqual([...result.stdout], [0xe2, 0x82, 0xac, 0xff]);
  assert.equal(result.out, "€\ufffd");
});

Deno.test("200 calls overlap", async () => {
  using project = tempProject({ "started/.keep": "" });
  await run(project, ["mkfifo", project.path("gate")]);
  const gate = Deno.openSync(project.path("gate"), { read: true, write: true });
  const calls = Array.from(
    { length: 200 },
    (_, n) => run(project, sh(`: > started/${n}; read _ < gate; echo ${n}`), { cwd: project.dir }),
  );
  await eventually(() => [...Deno.readDirSync(project.path("started"))].length === 201);
  gate.writeSync(new TextEncoder().encode("\n".repeat(200)));
  const results = await Promise.all(calls);
  gate.close();
  assert.deepEqual(results.map(({ out }) => Number(out)), results.map((_, n) => n));
});
