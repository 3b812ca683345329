import assert from "node:assert/strict";
import { eventually } from "../../support/project.ts";
import { type Agent, assertHas } from "./agent.ts";
import type { Machine } from "./machine.ts";

const TIME = /^\w{3} \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC$/;
const ESCAPED = "my\\x2dapp.service";
const APP = `[Unit]
Description="Café": a=b
[Service]
ExecStartPre=/bin/true
ExecStartPre=/bin/true again
ExecStart=/bin/sleep 1000
ExecReload=/bin/touch /run/reloaded
[Install]
WantedBy=multi-user.target
`;

export async function checkSystemd(t: Deno.TestContext, machine: Machine, agent: Agent) {
  const { ask, fails, refuses } = agent;
  const unit = "app";
  const status = () => ask("systemd.status", { unit });
  await machine.addUnits({
    "app.service": APP,
    [ESCAPED]: "[Service]\nExecStart=/bin/sleep 1000\n",
    "broken.service": "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'exit 3'\n",
    "looping.service":
      "[Service]\nExecStart=/bin/sh -c 'kill -KILL $$$$'\nRestart=always\nRestartSec=1h\n",
    "app.timer": "[Timer]\nOnCalendar=2099-01-01\n",
    "broken.timer": "[Timer]\nOnActiveSec=1w\n",
  });

  await t.step("nothing found", async () => {
    assert.deepEqual(await ask("systemd.failed"), { units: [], total: 0 });
    assert.deepEqual(await ask("systemd.list", { name: "nope" }), { units: [], total: 0 });
    assert.deepEqual(await ask("systemd.timers"), { timers: [], total: 0 });
    const nope = { unit: "nope" };
    await fails("systemd.status", nope, /no such unit/);
    await fails("systemd.show", nope, /no such unit/);
    await fails("systemd.cat", nope, /No files found/);
    await fails("systemd.is-enabled", nope, /has no file/);
    await fails("systemd.start", nope, /not found/);
    await fails("systemd.disable", nope, /does not exist/);
  });

  await t.step("start, reload, restart and stop", async () => {
    assertHas(await status(), { active: "inactive", pid: null, exit_status: null });
    assert.deepEqual(await ask("systemd.start", { unit }), { job: "done" });
    const running = await status();
    assertHas(running, {
      unit: "app.service",
      description: '"Café": a=b',
      active: "active",
      pid: Number(await machine.sh("systemctl show --value -p MainPID app")),
      restarts: 0,
      enabled: "disabled",
      file: "/etc/systemd/system/app.service",
      needs_daemon_reload: false,
    });
    assert.match(running.since, TIME);
    await ask("systemd.reload", { unit });
    await machine.sh("test -e /run/reloaded");
    assert.equal((await status()).pid, running.pid);
    await ask("systemd.restart", { unit });
    assert.ok((await status()).pid > running.pid);
    await ask("systemd.stop", { unit });
    assertHas(await status(), { active: "inactive", pid: null });
    await fails("systemd.reload", { unit }, /not active/);
  });

  await t.step("failed units, and one between crashes", async () => {
    await fails("systemd.start", { unit: "broken" }, /The unit failed/);
    await ask("systemd.start", { unit: "looping" });
    await eventually(async () => (await ask("systemd.failed")).total === 2);
    const [broken, looping] = (await ask("systemd.failed")).units;
    assertHas(broken, {
      unit: "broken.service",
      result: "exit-code",
      exit_status: 3,
      signal: null,
    });
    assertHas(looping, { sub: "auto-restart", result: "signal", exit_status: null, signal: 9 });
  });

  await t.step("list", async () => {
    await ask("systemd.start", { unit: ESCAPED });
    const names = async (args) => (await ask("systemd.list", args)).units.map(({ unit }) => unit);
    assert.deepEqual(await names({ state: "failed" }), ["broken.service"]);
    assert.deepEqual(await names({ name: "app", state: "running" }), [ESCAPED]);
    assert.deepEqual(await names({ type: "socket" }), ["dbus.socket", "systemd-journald.socket"]);
    const all = await names({});
    assert.ok(all.includes("dbus.service") && all.includes("looping.service"));
    assert.deepEqual(all, all.toSorted());
  });

  await t.step("enable and disable", async () => {
    const isEnabled = (unit: string) => ask("systemd.is-enabled", { unit });
    await ask("systemd.enable", { unit });
    assert.deepEqual(await isEnabled(unit), { state: "enabled", enabled: true });
    await ask("systemd.disable", { unit });
    assert.deepEqual(await isEnabled(unit), { state: "disabled", enabled: false });
    assert.deepEqual(await isEnabled("broken"), { state: "static", enabled: false });
    await fails("systemd.enable", { unit: "broken" }, /no \[Install\] section/);
  });

  await t.step("show, cat and daemon-reload", async () => {
    const show = async (args) => (await ask("systemd.show", { unit, ...args })).properties;
    const values = async (name: string) =>
      (await show({ properties: [name] })).filter((p) => p.name === name).map((p) => p.value);
    assert.equal((await values("ExecStartPre")).length, 2);
    assert.ok((await show({})).length > 100);
    await ask("systemd.start", { unit });
    const text = `# /etc/systemd/system/app.service\n${APP}`;
    assert.deepEqual(await ask("systemd.cat", { unit }), { text });
    machine.write("etc/systemd/system/app.service", `${APP}[Service]\nLimitNOFILE=99\n`);
    assert.equal((await status()).needs_daemon_reload, true);
    await ask("systemd.cat", { unit }, /older version/);
    await ask("systemd.restart", { unit }, /older version/);
    await ask("systemd.daemon-reload");
    assert.deepEqual(await values("LimitNOFILE"), ["99"]);
  });

  await t.step("timers", async () => {
    await ask("systemd.start", { unit: "app.timer" });
    await ask("systemd.start", { unit: "broken.timer" });
    const [soon, late] = (await ask("systemd.timers")).timers;
    assert.equal(soon.activates, "broken.service");
    assert.match(soon.next, TIME);
    const next = "Thu 2099-01-01 00:00:00 UTC";
    assert.deepEqual(late, { timer: "app.timer", activates: "app.service", next, last: null });
    await ask("systemd.stop", { unit }, /can start it again/);
  });

  await t.step("a unit is one name, and never a shutdown", async () => {
    for (const unit of ["*", "/tmp/a.service", "a b", "reboot.target", "systemd-poweroff"]) {
      await refuses("systemd.start", { unit }, /exact name/);
    }
  });
}
