import assert from "node:assert/strict";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { ECHO, output, RUN_ECHO, staged } from "./staged.ts";

Deno.test("the binary comes with its sum and its licences", async () => {
  const checked = await output(["sha256sum", "--check", "SHA256SUMS"], { cwd: staged("release") });
  assert.equal(checked, "toolclad: OK\n");
  assert.equal(Deno.statSync(staged("release/toolclad")).mode! & 0o022, 0);
  const licences = Deno.readTextFileSync(staged("release/THIRD_PARTY_LICENSES"));
  assert.match(licences, /^smol-toml \d.*\n\nCopyright/m);
});

testWith(["bwrap"], "it runs with no network, home folder, cache, Deno or Node", async () => {
  using project = tempProject({ "echo.clad.toml": ECHO });
  const shown = ["/lib", "/lib64", "/usr/lib", "/etc/passwd", "/usr/bin/echo", "/usr/bin/setsid"];
  const printed = await output([
    ...["bwrap", "--unshare-net", "--clearenv", "--dev", "/dev", "--ro-bind", "/proc", "/proc"],
    ...shown.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--tmpfs", "/tmp", "--ro-bind", project.dir, "/project", "--chdir", "/project"],
    ...["--ro-bind", staged("alone/toolclad"), "/toolclad", "--remount-ro", "/"],
    ...["/toolclad", ...RUN_ECHO],
  ]);
  assert.equal(JSON.parse(printed).results.raw_output, "hi\n");
});
