import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { testWith } from "../support/needs.ts";
import { eventually, type TempProject, tempProject, withEnv } from "../support/project.ts";
import { testAsEachUser } from "../support/users.ts";
import { confined, run, runAs, sh } from "./support.ts";

/** A program that tries each command in the project's folder and prints those that worked. */
function attempts(project: TempProject, commands: string[]) {
  const script = `for c; do (cd ${project.dir}; eval "$c") >/dev/null 2>&1 && echo "$c"; done; :`;
  return [...sh(script), "sh", ...commands];
}

function assertWorked(result: { out: string; err: string }, allowed: string[]) {
  assert.deepEqual([result.err, result.out], ["", allowed.map((line) => `${line}\n`).join("")]);
}

testAsEachUser(["bwrap"], "roots have their own access, however they nest", async (user) => {
  using project = tempProject({ "ro/f": "", "ro/rw/f": "", "rw/a/ro/f": "", "outside/f": "" });
  Deno.symlinkSync("../outside/f", project.path("ro/link"));
  const allowed = ["cat ro/f", "touch ro/rw/new", "touch rw/a/new", "cat rw/a/ro/f", "touch ~/x"];
  const denied = ["touch ro/new", "touch rw/a/ro/new", "mv rw/a rw/b", "cat outside/f"];
  const argv = attempts(project, [
    ...allowed,
    ...denied,
    "cat ro/link",
    "touch /x",
    "touch /usr/x",
  ]);
  const [read, write] = [["ro", "rw/a/ro"], ["rw", "ro/rw"]]
    .map((names) => names.map((name) => project.path(name)));
  assertWorked(await runAs(user, project, argv, confined({ read, write })), allowed);
  assert.ok(existsSync(project.path("rw/a/new")));
});

testAsEachUser(["bwrap"], "hidden paths cannot be read, made or replaced", async (user) => {
  using project = tempProject({
    "conf/deep/secrets": "secret",
    "policies/a.cedar": "",
    ".evidence/other/scan.txt": "",
    ".evidence/own/.keep": "",
  });
  const hide = ["conf/deep/secrets", "policies", ".evidence", "toolclad.toml", "scope/scope.toml"];
  const allowed = ["touch new", "touch conf/deep/new", "touch .evidence/own/scan.txt", "touch ~/x"];
  const denied = [
    "grep secret conf/deep/secrets",
    "echo x > conf/deep/secrets",
    "rm conf/deep/secrets",
    "mv new conf/deep/secrets",
    "ln conf/deep/secrets copy",
    "mv conf/deep conf/aside",
    "mv conf aside",
    "cat policies/a.cedar",
    "touch policies/b.cedar",
    "mv policies aside",
    "ls .evidence/other",
    "mkdir .evidence/ledger",
    "rm -rf toolclad.toml; echo x > toolclad.toml",
    "mkdir -p scope; touch scope/scope.toml",
    "mv scope aside",
  ];
  const sandbox = confined({ write: [project.dir], hide: hide.map((name) => project.path(name)) });
  const options = { writable: [project.path(".evidence/own")] };
  const argv = attempts(project, [...allowed, ...denied]);
  assertWorked(await runAs(user, project, argv, sandbox, options), allowed);
  assert.equal(Deno.readTextFileSync(project.path("conf/deep/secrets")), "secret");
  assert.ok(existsSync(project.path(".evidence/own/scan.txt")));
  const left = readdirSync(project.dir).filter((name) => !name.startsWith("."));
  assert.deepEqual(left.sort(), ["conf", "new", "policies"]);
});

testWith(["bwrap"], "a placeholder lasts until the last call that needs it has ended", async () => {
  using project = tempProject();
  const hide = [project.path("scope/scope.toml")];
  const launch = { cwd: project.dir, ...confined({ write: [project.dir], hide }) };
  const start = async (name: string) => {
    const script = `: > ${name}; while [ -e ${name} ]; do sleep 0.02; done
      mkdir -p scope; touch scope/scope.toml`;
    const result = run(project, sh(script), launch);
    await eventually(() => existsSync(project.path(name)));
    return () => Deno.remove(project.path(name)).then(() => result);
  };
  for (const finish of [await start("first"), await start("second")]) {
    assert.match((await finish()).err, /Read-only/);
  }
  assert.equal(existsSync(project.path("scope")), false);
});

testWith(["bwrap"], "a home is hidden in a root, unless it is or holds a root", async () => {
  using project = tempProject({ "home/key": "", "home/work/f": "" });
  using _ = withEnv({ HOME: project.path("home") });
  const both = ["cat home/key", "cat home/work/f"];
  const within = (...names: string[]) =>
    run(project, attempts(project, both), confined({ read: names.map((n) => project.path(n)) }));
  assertWorked(await within("."), []);
  assertWorked(await within(".", "home/work"), ["cat home/work/f"]);
  assertWorked(await within("home"), both);
});

testWith(["bwrap"], "/etc holds what programs need and no credentials", async () => {
  using project = tempProject();
  const argv = attempts(project, [
    "id -un",
    "awk 1 /dev/null",
    "test -f /etc/services",
    "test -f /etc/shadow",
    "ls /etc/ssh/*",
    "ls /etc/ssl/private/*",
  ]);
  const basic = ["id -un", "awk 1 /dev/null"];
  assertWorked(await run(project, argv, confined()), basic);
  for (const wider of [{ network: true }, { read: ["/"] }, { system: ["/etc"] }]) {
    assertWorked(await run(project, argv, confined(wider)), [...basic, "test -f /etc/services"]);
  }
});

testWith(["bwrap"], "a program outside the system is shown alone, through its links", async () => {
  using project = tempProject({ "real/beside": "", "bin/.keep": "" });
  project.write("real/tool", `#!/bin/sh\nls ${project.path("real")}\n`, 0o755);
  Deno.symlinkSync("real", project.path("alias"));
  Deno.symlinkSync("../alias/tool", project.path("bin/tool"));
  const launch = { extraPath: [project.path("bin"), project.path("absent")], ...confined() };
  assertWorked(await run(project, ["tool"], launch), ["tool"]);
});

testWith(["bwrap"], "a layout that could not be kept is refused", async () => {
  using project = tempProject({ "policies/sub/f": "", "work/f": "", "elsewhere": "" });
  Deno.symlinkSync("../elsewhere", project.path("work/secrets"));
  Deno.symlinkSync("policies", project.path("swapped"));
  const { path } = project;
  const cases = [
    [{ read: [path("policies/sub")], hide: [path("policies")] }, /no tool may see/],
    [{ write: [path("work")], hide: [path("work/x"), path("work/secrets")] }, /replace the link/],
    [{ system: [path("swapped/sub/f")], hide: [path("policies")] }, /no tool may see/],
    [{ write: [path("work")], system: [path("work/secrets")] }, /replace the link/],
    [{ read: [path("swapped")] }, /replaced by a link/],
    [{ write: [path("absent")] }, /is gone/],
  ] as const;
  for (const [layout, message] of cases) {
    const code = "guard_unavailable";
    await assert.rejects(run(project, ["true"], confined(layout)), { code, message });
  }
  assert.equal(existsSync(path("work/x")), false);
});
