import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { guardedCommandLine } from "../../src/process/command_line.ts";
import { cureFor } from "../../src/process/sandbox/bubblewrap.ts";
import { startProcess } from "../../src/process/start.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject, withEnv } from "../support/project.ts";
import { processesWith, testAsEachUser, uniqueSeconds } from "../support/users.ts";
import { confined, launchOf, optionsOf, run, sh, startDriver, text } from "./support.ts";

testWith(["bwrap"], "a confined tool sees no other process and has no privilege", async () => {
  using project = tempProject();
  const script = "echo /proc/[0-9]*; grep -E 'CapEff|NoNewPrivs' /proc/self/status";
  const { out } = await run(project, sh(script), confined());
  assert.match(out, /^\/proc\/1 \/proc\/2\nCapEff:\s+0+\nNoNewPrivs:\s+1\n$/);
});

testWith(["bwrap"], "a confined tool keeps its grace period, and no more", async () => {
  using project = tempProject();
  const cases = [
    ["'sleep 0.2; echo tidied; exit 0'", "60000", "tidied\n", 0],
    ["''", "100", "", -1],
  ];
  for (const [index, [trap, grace, out, exitCode]] of cases.entries()) {
    using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: grace });
    const cancel = new AbortController();
    const script = `trap ${trap} TERM; : > ready${index}; while :; do sleep 0.05; done`;
    const running = run(project, sh(script), confined(), { signal: cancel.signal });
    await eventually(() => existsSync(`${project.evidence}/call-work/ready${index}`));
    cancel.abort();
    const result = await running;
    assert.deepEqual([result.ended, result.out, result.exitCode], ["cancelled", out, exitCode]);
  }
});

testWith(["bwrap"], "a sandbox that is stopped while it starts leaves nothing", async () => {
  using project = tempProject();
  using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: "100" });
  const seconds = uniqueSeconds();
  for (let timeoutMs = 1; timeoutMs <= 12; timeoutMs++) {
    const result = await run(project, ["sleep", seconds], confined(), { timeoutMs });
    assert.equal(result.ended, "timeout");
  }
  await eventually(() => processesWith(seconds).length === 0, "every sandbox to be gone");
});

testAsEachUser(["bwrap", "setsid"], "a sandbox dies with a killed toolclad", async (user) => {
  using project = tempProject();
  const seconds = uniqueSeconds();
  const driver = startDriver(user, project, sh(`setsid sleep ${seconds} & wait`), confined());
  await eventually(() => processesWith(seconds).length > 0, "the tool to start");
  driver.kill("SIGKILL");
  await driver.output();
  await eventually(() => processesWith(seconds).length === 0, "the tool to be gone");
});

testWith(["bwrap"], "loader variables reach only the tool, and secrets no argv", async () => {
  using project = tempProject();
  const more = { env: { LD_LIBRARY_PATH: "/x", TOKEN: "secret" }, ...confined() };
  const line = await guardedCommandLine(launchOf(project, ["true"], more), optionsOf(project));
  assert.deepEqual([line.env.LD_LIBRARY_PATH, line.argv.includes("secret")], [undefined, false]);
  assert.equal((await run(project, sh("echo $LD_LIBRARY_PATH $TOKEN"), more)).out, "/x secret\n");
});

testWith(["bwrap", "script"], "a wrapper gives a terminal inside the sandbox", async () => {
  using project = tempProject();
  let screen = "";
  const running = await startProcess(launchOf(project, ["sh"], confined()), {
    ...optionsOf(project),
    stdin: "piped",
    onStdout: (chunk) => screen += text(chunk),
    onStderr: (chunk) => screen += text(chunk),
    wrap: ([program]) => ({
      argv: ["/usr/bin/script", "-qefc", 'exec "$PROGRAM"', "/dev/null"],
      env: { SHELL: "/bin/sh", PROGRAM: program },
    }),
  });
  await running.write(new TextEncoder().encode("tty; echo pid=$$\n"));
  await eventually(() => /\/dev\/pts\/0\s+pid=\d\s/.test(screen), "the terminal's answer");
  using _ = withEnv({ TOOLCLAD_KILL_GRACE_MS: "100" });
  await running.stop();
});

testWith(["bwrap", "chromium"], "a confined Chromium answers over its extra pipes", async () => {
  using project = tempProject();
  const options = optionsOf(project);
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--remote-debugging-pipe",
    `--user-data-dir=${options.scratchDir}/profile`,
  ];
  const launch = launchOf(project, ["chromium", ...flags], confined());
  const { argv, env, cwd } = await guardedCommandLine(launch, options);
  const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
  const browser = spawn(argv[0], argv.slice(1), { env, cwd, stdio, detached: true });
  const closed = once(browser, "close");
  let answer = "";
  browser.stdio[4].on("data", (chunk) => answer += chunk);
  browser.stdio[3].write('{"id":1,"method":"Browser.getVersion"}\0');
  try {
    await eventually(() => /"product":"\w*Chrome/.test(answer), "the browser's version");
  } finally {
    browser.kill("SIGKILL");
    browser.stdio[3].destroy();
    await closed;
    await eventually(() => processesWith(flags[4]).length === 0, "the browser to be gone");
  }
});

Deno.test("the cure fits the restriction", () => {
  const host = (name: string, value: string) => (path: string) =>
    path.endsWith(name) ? `${value}\n` : undefined;
  assert.match(cureFor(host("apparmor_restrict_unprivileged_userns", "1")), /Ubuntu 24\.04/);
  assert.match(cureFor(host("max_user_namespaces", "0")), /sysctl user\.max_user_namespaces/);
  assert.match(cureFor(host("max_user_namespaces", "9000")), /Docker/);
});
