import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { testWith } from "../../support/needs.ts";
import { eventually, isAlive } from "../../support/project.ts";
import { openShell, shellManifest } from "./shell.ts";

const test = (name: string, body: () => Promise<void>) => testWith(["script"], name, body);

test("each caller has a session of its own, and commands take turns", async () => {
  await using shell = await openShell();
  const lines = ["sleep 0.2; n=1; echo $n", "echo $((n += 1))", "echo $((n += 1))"];
  const answers = await Promise.all(lines.map((line) => shell.call(line)));
  assert.deepEqual(answers.map(({ results }) => results.output), ["1\n", "2\n", "3\n"]);
  const other = await shell.call("echo [$n]", { principal: "other" });
  assert.equal(other.results.output, "[]\n");
  assert.notEqual(other.session_id, answers[0].session_id);
});

test("the command past max_interactions is not sent", async () => {
  await using shell = await openShell({ session: "max_interactions = 2" });
  const pid = Number(await shell.output("echo $$"));
  await shell.call("true");
  const third = await shell.call(`: > ${shell.project.path("sent")}`);
  assert.equal(third.status, "error");
  assert.match(third.error, /max_interactions \(2\)/);
  await eventually(() => !isAlive(pid));
  assert.ok(!existsSync(shell.project.path("sent")));
});

for (const key of ["idle_timeout_seconds", "session_timeout_seconds"]) {
  test(`${key} ends the session, and the next answer says so`, async () => {
    await using shell = await openShell({ session: `${key} = 2` });
    const pid = Number(await shell.output("echo $$"));
    assert.ok(pid > 0);
    await eventually(() => !isAlive(pid));
    const { results } = await shell.call("true");
    assert.deepEqual([results.session_state, results.interaction_count], ["restarted", 1]);
    assert.ok(results.restart_reason.includes(key));
  });
}

test("a reload keeps the session unless its manifest changed", async () => {
  await using shell = await openShell();
  const pid = Number(await shell.output("echo $$"));
  await shell.toolbox.reload();
  assert.equal(Number(await shell.output("echo $$")), pid);
  shell.project.write("tools/shell.clad.toml", shellManifest({ session: "max_interactions = 9" }));
  await shell.toolbox.reload();
  assert.match((await shell.call("true")).results.restart_reason, /manifest/);
  await eventually(() => !isAlive(pid));
});

test("closing leaves no process and no folder, however stubborn the program", async () => {
  await using shell = await openShell();
  const pids = (await shell.output("trap '' HUP TERM; sleep 60 & echo $$ $!")).match(/\d+/g)!;
  assert.deepEqual(pids.map(Number).map(isAlive), [true, true]);
  await shell.toolbox.close();
  assert.deepEqual(pids.map(Number).map(isAlive), [false, false]);
  assert.deepEqual(readdirSync(shell.project.evidence).filter((n) => n.endsWith("-work")), []);
});

test("what a program leaves behind when it exits is ended", async () => {
  await using shell = await openShell();
  const pid = Number(await shell.output("trap '' HUP TERM; sleep 60 & echo $!"));
  assert.ok(isAlive(pid));
  await shell.call("exit 0");
  assert.ok(!isAlive(pid));
});

testWith(["script", "prlimit"], "limits apply", async () => {
  await using shell = await openShell({ rest: "[tool.limits]\nnofile = 77" });
  assert.equal(await shell.output("ulimit -n"), "77\n");
});

testWith(["script", "bwrap"], "a confined session cannot see the project", async () => {
  await using shell = await openShell({ rest: "[tool.sandbox]" });
  const file = shell.project.write("private.txt", "x");
  const { results, confinement } = await shell.call(
    `test -t 0 && test ! -e ${file} && echo hidden`,
  );
  assert.deepEqual([results.output, confinement.sandbox], ["hidden\n", "bubblewrap"]);
});

test("a target outside the scope never reaches the terminal", async () => {
  const rest = `
[session.commands.aim]
description = "Name a target"
pattern = 'echo (?P<target>\\S+)'
extract_target = true`;
  await using shell = await openShell({ rest });
  shell.project.write("scope/scope.toml", '[scope]\nallowed_domains = ["in.example.com"]');
  await shell.toolbox.reload();
  const aim = (host: string) => shell.toolbox.call("shell.aim", { command: `echo ${host}` });
  await assert.rejects(aim("out.example.com"), { code: "out_of_scope" });
  const { results } = await aim("in.example.com");
  assert.deepEqual([results.output, results.interaction_count], ["in.example.com\n", 1]);
});
