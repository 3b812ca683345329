/**
 * A private machine: the real systemd as process 1, with its journal and bus, in namespaces of its
 * own. It has its own /etc, /var and /run and no network, and can see only its own processes.
 */
import assert from "node:assert/strict";
import { outputOf } from "../../support/cli.ts";
import { findProgram } from "../../support/needs.ts";
import { eventually, REPO, tempProject } from "../../support/project.ts";

const SYSTEMD = "/usr/lib/systemd";
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
export const MACHINE_ID = "0123456789abcdef0123456789abcdef";
export const MACHINE_NEEDS = ["bwrap", "nsenter", "setpriv", "dbus-daemon", `${SYSTEMD}/systemd`];

const early = (text: string) => `[Unit]\nDefaultDependencies=no\n${text}\n`;

/** In place of the distribution's units, so that nothing else starts. */
const UNITS = {
  "sysinit.target": early(""),
  "multi-user.target": early(""),
  "default.target": early("Wants=systemd-journald.service dbus.service systemd-timedated.service"),
  "systemd-journald.socket": early(`[Socket]
ListenDatagram=/run/systemd/journal/socket
ListenStream=/run/systemd/journal/stdout
PassCredentials=yes`),
  "systemd-journald.service": early(`Requires=systemd-journald.socket
After=systemd-journald.socket
[Service]
Type=notify
ExecStart=${SYSTEMD}/systemd-journald
StandardOutput=null`),
  "dbus.socket": early("[Socket]\nListenStream=/run/dbus/system_bus_socket"),
  "dbus.service": early(`Requires=dbus.socket
After=dbus.socket
[Service]
Type=notify
ExecStart=/usr/bin/dbus-daemon --config-file=/etc/bus.conf --address=systemd: --systemd-activation`),
  "systemd-timedated.service": early(`After=dbus.service
[Service]
BusName=org.freedesktop.timedate1
ExecStart=${SYSTEMD}/systemd-timedated
Restart=always`),
};

const FILES = {
  "etc/machine-id": `${MACHINE_ID}\n`,
  "etc/passwd": "root:x:0:0:root:/root:/bin/sh\n",
  "etc/group": "root:x:0:\n",
  "etc/os-release": 'PRETTY_NAME="Test Linux 1 (\\"one\\")"\nID=test\nVERSION_ID="1.10"\n',
  "etc/systemd/journald.conf": "[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=\n",
  "etc/bus.conf": `<busconfig><type>system</type><listen>unix:path=/run/bus</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>`,
  "etc/alternatives/.keep": "",
  "var/log/.keep": "",
};

/** The host's control groups are covered with plain folders, so that none of them is changed. */
function cgroupMounts(standIn: string) {
  const controllers = Deno.readTextFileSync("/proc/cgroups").match(/^\w+/gm) ?? [];
  return [
    ...["", ...controllers, "cpu,cpuacct", "net_cls,net_prio"]
      .flatMap((name) => ["--tmpfs", `/sys/fs/cgroup/${name}`]),
    ...["--bind", standIn, "/sys/fs/cgroup/systemd"],
  ];
}

/** Starts the machine. Declare it with `await using`. Its `project` has the same path inside. */
export async function startMachine() {
  const disk = tempProject(FILES);
  const project = tempProject();
  const own = Deno.readTextFileSync("/proc/self/cgroup");
  const [, cgroup] = /name=systemd:(.*)/.exec(own) ?? /^0::(.*)/m.exec(own) ?? ["", "/"];
  const addCgroup = (name: string) => {
    const folder = disk.path("cgroup", cgroup.replace(/\/init\.scope$/, ""), name);
    Deno.mkdirSync(folder, { recursive: true });
    Deno.symlinkSync("/dev/null", `${folder}/cgroup.procs`);
  };
  ["", "init.scope", "system.slice"].forEach(addCgroup);
  for (const [name, text] of Object.entries(UNITS)) {
    disk.write(`units/${name}`, text);
    addCgroup(`system.slice/${name}`);
  }
  const isolate = ["user", "pid", "net", "ipc", "uts"].map((kind) => `--unshare-${kind}`);
  const child = new Deno.Command(findProgram("bwrap")!, {
    args: [
      ...[...isolate, "--uid", "0", "--gid", "0", "--cap-drop", "ALL", "--hostname", "box"],
      ...["--as-pid-1", "--new-session", "--die-with-parent", "--info-fd", "1"],
      ...["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm"],
      ...["--bind", disk.path("etc"), "/etc", "--bind", disk.path("var"), "/var"],
      ...["--ro-bind", "/etc/alternatives", "/etc/alternatives", "--ro-bind", REPO, REPO],
      ...["--tmpfs", "/run", "--tmpfs", "/run/lock", "--bind", "/tmp", "/tmp"],
      ...["--bind", project.dir, project.dir, ...cgroupMounts(disk.path("cgroup"))],
      ...["--bind", disk.path("units"), `${SYSTEMD}/system`],
      ...["--tmpfs", `${SYSTEMD}/system-generators`, "--tmpfs", `${SYSTEMD}/ntp-units.d`],
      ...[`${SYSTEMD}/systemd`, "--system", "--log-target=journal"],
    ],
    clearEnv: true,
    env: { container: "other" },
    stdin: "null",
    stdout: "piped",
  }).spawn();
  const reader = child.stdout.getReader();
  const info = new TextDecoder().decode((await reader.read()).value);
  const pid = Number(/"child-pid": (\d+)/.exec(info)![1]);

  /** Runs a program inside with every capability there, as another user's process is to a tool. */
  const privileged = [
    ...[findProgram("nsenter")!, `--target=${pid}`, "--preserve-credentials"],
    ...["--user", "--mount", "--pid", "--net", "--uts", "--ipc", `--wdns=${project.dir}`],
  ];
  const launcher = [...privileged, findProgram("setpriv")!, "--bounding-set=-all"];
  const attempt = (script: string, [program, ...args] = launcher) =>
    outputOf(
      new Deno.Command(program, {
        args: [...args, "/bin/sh", "-ec", script],
        clearEnv: true,
        env: { PATH, HOME: project.dir, LC_ALL: "C.UTF-8" },
        stdin: "null",
        stdout: "piped",
        stderr: "piped",
      }).spawn(),
    );
  /** Runs a script inside, and gives what it printed. */
  const sh = async (script: string, prefix = launcher) => {
    const { code, stdout, stderr } = await attempt(script, prefix);
    assert.equal(code, 0, `${script}\n${stdout}${stderr}`);
    return stdout.trim();
  };
  const stop = async () => {
    // The kernel ends every process of a namespace with its first.
    try {
      Deno.kill(pid, "SIGKILL");
    } catch { /* It did not start. */ }
    await Promise.all([child.status, reader.cancel()]);
    disk[Symbol.dispose]();
    project[Symbol.dispose]();
  };
  try {
    // Until systemd runs, the mounts may still be the host's.
    await eventually(() => Deno.readTextFileSync(`/proc/${pid}/comm`) === "systemd\n", "systemd");
    // Not with --wait, which can miss the end of the start and then waits for ever.
    const isUp = async () => (await attempt("systemctl is-system-running")).code === 0;
    await eventually(isUp, "the private machine to start");
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    project,
    launcher,
    privileged,
    sh,
    /** Writes a file beneath the machine's /etc or /var. */
    write: disk.write,
    /** Installs units, by name. */
    async addUnits(units: Record<string, string>) {
      for (const [name, text] of Object.entries(units)) {
        disk.write(`etc/systemd/system/${name}`, text);
        addCgroup(`system.slice/${name}`);
      }
      await sh("systemctl daemon-reload");
    },
    /** Starts a command in the background, and gives its id inside the machine. */
    start: async (command: string, prefix = launcher) =>
      Number(await sh(`setsid ${command} >/dev/null 2>&1 & echo $!`, prefix)),
    [Symbol.asyncDispose]: stop,
  };
}

export type Machine = Awaited<ReturnType<typeof startMachine>>;
