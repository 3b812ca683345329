import assert from "node:assert/strict";
import { freePort } from "../support/mock_server.ts";
import { tempProject } from "../support/project.ts";
import { denoProbe, probe, testAdapters } from "./adapters.ts";
import { CHECKS } from "./checks.ts";

for (const name of Object.keys(CHECKS)) {
  testAdapters(name, async ({ run }) => {
    using project = tempProject();
    const { code, stderr } = await run(["check", name, project.dir], { NODE_V8_COVERAGE: "" });
    assert.equal(code, 0, stderr);
  });
}

testAdapters("no input is lost between readers, nor output at exit", async ({ run }) => {
  const input = "línea\n".repeat(100_000);
  const { code, stdout, stderr } = await run(["copy"], {}, input);
  assert.deepEqual([code, stdout === input, stderr], [7, true, "done"]);
});

testAdapters("neither an open stdin nor a listener keeps the process alive", async ({ start }) => {
  const child = start(["line"]);
  const stdin = child.stdin.getWriter();
  await stdin.write(new TextEncoder().encode("y\n"));
  assert.equal((await child.output()).code, 0);
  await stdin.close();
});

async function afterFirstOutput(child: Deno.ChildProcess, act: (stdout) => unknown) {
  const stdout = child.stdout.getReader();
  await stdout.read();
  await act(stdout);
  const result = [(await child.status).code, await new Response(child.stderr).text()];
  await Promise.all([stdout.cancel(), child.stdin.close()]);
  return result;
}

testAdapters("a closed stdout ends the program quietly, after its clean-up", async ({ start }) => {
  const close = (stdout) => stdout.cancel();
  assert.deepEqual(await afterFirstOutput(start(["flood"]), close), [141, ""]);
  assert.deepEqual(await afterFirstOutput(start(["serve"]), close), [141, "stopped"]);
});

testAdapters("a full disk behind stdout is an error", async ({ argv }) => {
  const { stderr } = await probe(["/bin/sh", "-c", '"$@" > /dev/full', "-", ...argv]).run([
    "flood",
  ]);
  assert.match(stderr, /no space left on device: stdout/);
});

testAdapters("a signal reaches its listener", async ({ start }) => {
  const child = start(["serve"]);
  assert.deepEqual(await afterFirstOutput(child, () => child.kill("SIGTERM")), [143, "stopped"]);
});

Deno.test("Deno: a missing permission is one line that names the flag", async () => {
  const { json } = probe(denoProbe("--allow-env=HTTP_*,http_*,ALL_*,all_*,NO_*,no_*,TOOLCLAD_*"));
  const host = `127.0.0.1:${freePort()}`;
  const cases = [
    [["env", "SECRET"], 'env access to "SECRET": run again with --allow-env'],
    [["stat", "/etc"], 'read access to "/etc": run again with --allow-read'],
    [["create", "/tmp/x", ""], 'write access to "/tmp/x": run again with --allow-write'],
    [["uid"], 'sys access to "uid": run again with --allow-sys'],
    [["fetch", `http://${host}/`], `net access to "${host}": run again with --allow-net`],
    [["resolveHost", "localhost"], 'net access to "localhost": run again with --allow-net'],
  ];
  for (const [args, access] of cases) {
    assert.deepEqual(await json(["call", ...args]), {
      name: "ToolCladError",
      code: "permission_missing",
      message: `Deno has not granted ${access}`,
    });
  }
});
