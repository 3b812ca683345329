import assert from "node:assert/strict";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { testAsEachUser } from "../support/users.ts";
import { confined, run, runAs, sh } from "./support.ts";

testWith(["prlimit", "bwrap"], "limits bind the tool, in the sandbox or out of it", async () => {
  using project = tempProject();
  const limits = { nofile: 12, fsize_bytes: 100, address_space_bytes: 2 ** 32, cpu_seconds: 5 };
  for (const sandbox of [{}, confined()]) {
    const { out } = await run(project, ["cat", "/proc/self/limits"], { limits, ...sandbox });
    assert.match(out, /Max open files +12 +12 /);
    assert.match(out, /Max file size +100 +100 /);
    assert.match(out, /Max address space +4294967296 +4294967296 /);
    assert.match(out, /Max cpu time +5 +6 /);
    assert.match(out, /Max core file size +0 +0 /);
  }
});

testWith(["prlimit"], "an overrun is named by its signal", async () => {
  using project = tempProject();
  const limits = { fsize_bytes: 100 };
  const result = await run(project, sh("exec head -c 5000 /dev/zero > big"), { limits });
  assert.equal(result.signal, "SIGXFSZ");
});

testWith(["prlimit"], "a limit above the hard limit is refused", async () => {
  using project = tempProject();
  await assert.rejects(run(project, ["true"], { limits: { nofile: 2 ** 40 } }), {
    code: "guard_unavailable",
    message: /nofile = 1099511627776: this host's hard limit is \d+/,
  });
});

testAsEachUser(["prlimit"], "nproc is applied or refused, never ignored", async (user) => {
  using project = tempProject();
  const result = await runAs(user, project, sh("sleep 0 & wait"), { limits: { nproc: 1 } });
  if (user.isRoot) assert.match(`${result.code} ${result.message}`, /^guard_unavailable .* root/);
  else assert.match(result.err, /fork/);
});
