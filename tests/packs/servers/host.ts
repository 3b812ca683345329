import assert from "node:assert/strict";
import { eventually } from "../../support/project.ts";
import { type Agent, assertHas } from "./agent.ts";
import type { Machine } from "./machine.ts";

export async function checkHost(t: Deno.TestContext, machine: Machine, { ask }: Agent) {
  const number = async (script: string) => Number(await machine.sh(script));
  const cpus = await number("getconf _NPROCESSORS_ONLN");

  await t.step("system, uptime and time", async () => {
    assert.deepEqual(await ask("host.system"), {
      hostname: "box",
      os: 'Test Linux 1 ("one")',
      os_id: "test",
      os_version: "1.10",
      kernel: Deno.osRelease(),
      architecture: Deno.build.arch,
      asks_for_reboot: false,
    });
    const before = Math.floor(Deno.osUptime()) - 1;
    const uptime = await ask("host.uptime");
    assert.ok(uptime.up_seconds >= before && uptime.up_seconds <= Deno.osUptime() + 1);
    assert.ok(uptime.cpus === cpus && uptime.load_15 >= 0);
    const clock = await ask("host.time_sync");
    const synchronized = await machine.sh("timedatectl show --value -p NTPSynchronized") === "yes";
    assertHas(clock, { time_zone: "UTC", service_enabled: false, synchronized });
    assert.ok(Math.abs(Date.parse(clock.time) - Date.now()) < 600_000, clock.time);
  });

  await t.step("processors and memory", async () => {
    assertHas(await ask("host.cpu"), {
      architecture: Deno.build.arch,
      cpus: await number("lscpu --all --parse=cpu | grep -vc '#'"),
    });
    const activity = Object.entries(await ask("host.activity"));
    const shares = activity.filter(([key]) => key.endsWith("_percent"));
    const sum = shares.reduce((sum, [, share]) => sum + (share as number), 0);
    assert.ok(shares.length === 5 && Math.abs(sum - 100) <= 3, `${activity}`);
    const memory = await ask("host.memory");
    assert.equal(memory.total_kib * 1024, Deno.systemMemoryInfo().total);
    assert.ok(memory.available_kib > 0 && memory.available_kib < memory.total_kib);
  });

  await t.step("disks", async () => {
    const { devices, total } = await ask("host.block_devices");
    const listed = await machine.sh("lsblk --raw --bytes --noheadings --output NAME,SIZE");
    assert.equal(total, listed.split("\n").filter(Boolean).length);
    for (const { name, bytes } of devices) assert.ok(listed.includes(`${name} ${bytes}`));

    const mount = "/run/my 100% disk";
    await machine.sh(
      `mkdir '${mount}'; mount -t tmpfs -o size=1m,nr_inodes=4 'a b' '${mount}'
      cd '${mount}'; head -c 1048576 /dev/zero > full; touch 1 2`,
      machine.privileged,
    );
    const ours = async (tool: string) => {
      const { filesystems } = await ask(tool);
      assert.equal(filesystems[0].used_percent, 100);
      return filesystems.find((one) => one.mount === mount);
    };
    const common = { source: "a b", type: "tmpfs", used_percent: 100, mount };
    assertHas(await ours("host.disk_space"), { ...common, total_kib: 1024, free_kib: 0 });
    assert.deepEqual(await ours("host.inodes"), { ...common, inodes: 4, used: 4, free: 0 });
  });

  await t.step("routes", async () => {
    assert.deepEqual(await ask("host.routes"), { routes: [], total: 0 });
    await machine.sh(
      `ip route add 192.0.2.0/24 dev lo metric 5; ip route add blackhole 198.51.100.0/24 table 7
      ip route add default via 192.0.2.1 dev lo; ip route add 2001:db8::/32 dev lo`,
      machine.privileged,
    );
    const { routes } = await ask("host.routes");
    const to = (destination: string) => routes.find((route) => route.destination === destination);
    assert.equal(routes.length, 3);
    assertHas(to("default"), { table: "main", via: [{ gateway: "192.0.2.1", device: "lo" }] });
    assertHas(to("192.0.2.0/24"), { metric: 5, via: [{ gateway: null, device: "lo" }] });
    assertHas(to("198.51.100.0/24"), { type: "blackhole", table: "7", via: [] });
    const six = await ask("host.routes", { family: "ipv6" });
    assert.ok(six.routes.some(({ destination }) => destination === "2001:db8::/32"));
  });
}

/** Every process here is one of the private machine's, which can see no others. */
export async function checkProcesses(t: Deno.TestContext, machine: Machine, agent: Agent) {
  const { ask, fails, refuses } = agent;
  const startAs = async (name: string, command: string, prefix = machine.launcher) => {
    const pid = await machine.start(command, prefix);
    await eventually(async () => await machine.sh(`cat /proc/${pid}/comm`) === name, name);
    return pid;
  };
  const log = "/var/log/é [1].log";
  await machine.sh(`cp /bin/sleep '/run/my sleep'; echo hello > '${log}'; mkdir /run/work`);
  const pid = await startAs("my sleep", `env -C /run/work '/run/my sleep' 1000 3< '${log}'`);

  await t.step("one process", async () => {
    assertHas(await ask("host.process", { pid }), {
      pid,
      parent: 1,
      user: "root",
      name: "my sleep",
      command: "/run/my sleep 1000",
      program: "/run/my sleep",
      folder: "/run/work",
      children: [],
      threads: 1,
      open_files: Number(await machine.sh(`ls /proc/${pid}/fd | wc -l`)),
    });
    assert.ok((await ask("host.process", { pid: 1 })).children.includes(pid));
    await fails("host.process", { pid: 4000000 }, /no process with that id/);
  });

  await t.step("top", async () => {
    const busy = await startAs("sha1sum", "sha1sum /dev/zero");
    const { processes } = await ask("host.top", { limit: 3 }).finally(() =>
      machine.sh(`kill ${busy}`)
    );
    assert.equal(processes.length, 3);
    assert.ok(processes.find(({ pid }) => pid === busy).cpu_percent > 0);
    const all = (await ask("host.top", { sort: "memory", limit: 200 })).processes;
    const sizes = all.map(({ memory_kib }) => memory_kib);
    assert.deepEqual(sizes, sizes.toSorted((a, b) => b - a));
    assertHas(all.find((one) => one.pid === pid), {
      name: "my sleep",
      user: "root",
      cpu_percent: 0,
    });
  });

  await t.step("who holds a port", async () => {
    assert.deepEqual(await ask("host.port_holders", { port: 8080 }), { holders: [], total: 0 });
    await machine.addUnits({
      "echo.socket": "[Socket]\nListenStream=[::1]:8080\nListenDatagram=127.0.0.1:8080\n",
      "echo.service": "[Service]\nType=exec\nExecStart=/bin/sleep 1000\n",
    });
    await machine.sh("systemctl start echo.socket; systemctl start echo");
    const { holders } = await ask("host.port_holders", { port: 8080 });
    assert.deepEqual(holders.map((one) => `${one.protocol} ${one.local} ${one.name}`).sort(), [
      "tcp [::1]:8080 sleep",
      "tcp [::1]:8080 systemd",
      "udp 127.0.0.1:8080 sleep",
      "udp 127.0.0.1:8080 systemd",
    ]);
    assert.equal(holders.find(({ name }) => name === "systemd").pid, 1);
  });

  await t.step("who holds a file, and a deleted one", async () => {
    const holders = async (path: string) => (await ask("host.file_holders", { path })).holders;
    const ours = (how: string) => ({ pid, how, user: "root", name: "my sleep" });
    assert.deepEqual(await holders(log), [ours("open")]);
    assert.deepEqual(await holders("/run/work"), [ours("cwd")]);
    assert.deepEqual(await holders("/run/my sleep"), [ours("program"), ours("mapped")]);
    assert.deepEqual(await holders("/etc/group"), []);
    await fails("host.file_holders", { path: "/nope" }, /No such file/);
    await machine.sh(`rm '${log}'`);
    const { files } = await ask("host.deleted_files");
    assert.deepEqual(files.filter((file) => file.pid === pid), [
      { bytes: 6, pid, name: "my sleep", path: log },
    ]);
  });

  await t.step("a process that may not be looked into is a warning", async () => {
    const other = await startAs("sleep", "sleep 1000 3< /etc/group", machine.privileged);
    const hidden = await ask("host.process", { pid: other }, /may not read/);
    assertHas(hidden, { command: "sleep 1000", program: null, folder: null });
    await ask("host.file_holders", { path: "/etc/group" }, /holders may be missing/);
    await ask("host.deleted_files", {}, /files may be missing/);
    await machine.sh(`kill ${other}`);
  });

  await t.step("signal", async () => {
    const state = () => machine.sh(`ps -o stat= -p ${pid} || true`);
    assert.deepEqual(await ask("host.signal", { pid, signal: "STOP" }), { sent: true });
    await eventually(async () => (await state()).startsWith("T"));
    await ask("host.signal", { pid, signal: "CONT" });
    await ask("host.signal", { pid });
    await eventually(async () => await state() === "");
    await fails("host.signal", { pid }, /was not sent/);
    for (const pid of [1, 0, -1]) await refuses("host.signal", { pid }, /argument 'pid'/);
  });
}
