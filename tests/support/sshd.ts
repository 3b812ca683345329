/** A private OpenSSH server on loopback, with accounts that exist only for it. */
import { join } from "node:path";
import { freePort } from "./mock_server.ts";
import { findProgram, testUnless } from "./needs.ts";
import { eventually } from "./project.ts";

const IS_ROOT = Deno.uid() === 0;

/** Each is also the name of an account with that login shell and the tests' own user id. */
export const SHELLS = ["dash", "bash", "zsh", "fish", "tcsh", "busybox"];

/** Ordinary accounts with ids of their own, which only root can make. */
export const ORDINARY = ["deploy", "admin", "guest"];
const FIRST_UID = 61001;

const NSS_WRAPPER = ["x86_64", "aarch64"]
  .map((cpu) => findProgram(`/usr/lib/${cpu}-linux-gnu/libnss_wrapper.so`)).find(Boolean);

type Body = (context: Deno.TestContext) => Promise<void>;

/** A test that needs Debian's sshd, and perhaps other programs. */
export function testWithSshd(programs: string[], name: string, body: Body) {
  const missing = ["sshd", "ssh", "ssh-keygen", ...programs].filter((one) => !findProgram(one));
  testUnless(IS_ROOT || NSS_WRAPPER ? missing : ["libnss-wrapper", ...missing], name, body);
}

/** A test that needs the `ORDINARY` accounts, `sudoers` or `binds`. */
export function testWithSshdAsRoot(programs: string[], name: string, body: Body) {
  if (IS_ROOT) testWithSshd(programs, name, body);
  else Deno.test(`${name} (needs root)`, { ignore: true }, () => {});
}

export interface SshdOptions {
  /** Lines of sshd_config, which win over the defaults. */
  settings?: string[];
  /** The rules of the server's own sudoers file. */
  sudoers?: string;
  /** Files that the server sees in place of others, by the path that they cover. */
  binds?: Record<string, string>;
}

async function makeKey(file: string) {
  const args = ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file];
  await new Deno.Command(findProgram("ssh-keygen")!, { args }).output();
  return Deno.readTextFileSync(`${file}.pub`).trim();
}

function writeAccounts(dir: string) {
  Deno.symlinkSync(findProgram("busybox") ?? "/bin/sh", join(dir, "ash"));
  const shellOf = (name: string) => name === "busybox" ? join(dir, "ash") : findProgram(name);
  const accounts = [
    ...SHELLS.map((name) => ({ name, id: Deno.uid()!, gid: Deno.gid()!, shell: shellOf(name) })),
    { name: "nologin", id: Deno.uid()!, gid: Deno.gid()!, shell: findProgram("nologin") },
    ...(IS_ROOT ? ORDINARY : [])
      .map((name, i) => ({ name, id: FIRST_UID + i, gid: FIRST_UID + i, shell: "/bin/sh" })),
  ];
  const lines = accounts.map(({ name, id, gid, shell }) => {
    const home = join(dir, "home", name);
    Deno.mkdirSync(home, { recursive: true });
    if (IS_ROOT) Deno.chownSync(home, id, gid);
    return `${name}:x:${id}:${gid}::${home}:${shell}\n`;
  });
  const passwd = Deno.readTextFileSync("/etc/passwd") + lines.join("");
  Deno.writeTextFileSync(join(dir, "passwd"), passwd);
  Deno.writeTextFileSync(join(dir, "shadow"), passwd.replace(/:.*/g, ":*:19000:0:99999:7:::"));
}

/** Root's server gets its accounts from a mount namespace, and anyone else's from a library. */
function serverCommand(dir: string, { sudoers, binds = {} }: SshdOptions) {
  const args = ["-D", "-f", join(dir, "sshd_config"), "-E", join(dir, "log")];
  const quiet = { clearEnv: true, stdin: "null", stdout: "null", stderr: "inherit" } as const;
  if (!IS_ROOT) {
    const env = {
      LD_PRELOAD: NSS_WRAPPER!,
      NSS_WRAPPER_PASSWD: join(dir, "passwd"),
      NSS_WRAPPER_GROUP: "/etc/group",
    };
    return new Deno.Command(findProgram("sshd")!, { ...quiet, args, env });
  }
  const covers = { "/etc/passwd": join(dir, "passwd"), "/etc/shadow": join(dir, "shadow") };
  if (sudoers !== undefined) {
    const defaults = `Defaults env_reset, use_pty, !fqdn, !syslog, !mailerpath
Defaults secure_path=/usr/sbin:/usr/bin, logfile=${dir}/sudo.log, loglinelen=0`;
    Deno.writeTextFileSync(join(dir, "sudoers"), `${defaults}\n${sudoers}\n`, { mode: 0o440 });
    Object.assign(covers, { "/etc/sudoers": join(dir, "sudoers") });
  }
  const script = [
    "mount -n -t tmpfs -o mode=755 tmpfs /run",
    "mkdir -m 755 /run/sshd",
    ...Object.entries({ ...covers, ...binds }).map(([at, file]) => `mount -n --bind ${file} ${at}`),
    'exec "$@"',
  ].join(" && ");
  return new Deno.Command(findProgram("unshare")!, {
    ...quiet,
    args: ["--mount", "sh", "-c", script, "sh", findProgram("sshd")!, ...args],
    env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" },
  });
}

/** The server's own processes beneath `server`, which hold its connections. */
function connectionsOf(server: number): number[] {
  const all = [...Deno.readDirSync("/proc")].flatMap(({ name }) => {
    try {
      const stat = /^(\d+) \(sshd[\w-]*\) [^Z] (\d+)/.exec(
        Deno.readTextFileSync(`/proc/${name}/stat`),
      );
      return stat ? [{ pid: Number(stat[1]), parent: Number(stat[2]) }] : [];
    } catch {
      return [];
    }
  });
  const beneath = (above: number): number[] =>
    all.filter(({ parent }) => parent === above).flatMap(({ pid }) => [pid, ...beneath(pid)]);
  return beneath(server);
}

/**
 * Starts the server. Declare it with `await using`. With `config` as the client's configuration,
 * every name leads to this server, as the account `dash` unless another is named.
 */
export async function startSshd(options: SshdOptions = {}) {
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "toolclad-sshd-" });
  Deno.chmodSync(dir, 0o755);
  const path = (...parts: string[]) => join(dir, ...parts);
  const port = freePort();
  const [hostKey] = await Promise.all([makeKey(path("host_key")), makeKey(path("key"))]);
  writeAccounts(dir);
  const write = (name: string, lines: string[]) =>
    Deno.writeTextFileSync(path(name), `${lines.join("\n")}\n`, { mode: 0o644 });
  write("sshd_config", [
    ...options.settings ?? [],
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${path("host_key")}`,
    `AuthorizedKeysFile ${path("key.pub")}`,
    "PidFile none",
    "StrictModes no",
    "UsePAM no",
    "PermitRootLogin yes",
    "PasswordAuthentication no",
    "MaxStartups 200",
  ]);
  write("known_hosts", [`[127.0.0.1]:${port} ${hostKey}`]);
  write("config", [
    "Host *",
    "HostName 127.0.0.1",
    `Port ${port}`,
    "User dash",
    `IdentityFile ${path("key")}`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    `UserKnownHostsFile ${path("known_hosts")}`,
    "GlobalKnownHostsFile /dev/null",
    // The default exchange takes ten times as long.
    "KexAlgorithms curve25519-sha256",
  ]);
  write("log", []);
  const server = serverCommand(dir, options).spawn();
  const log = () => Deno.readTextFileSync(path("log"));
  const signalConnections = (signal: Deno.Signal) => {
    for (const pid of connectionsOf(server.pid)) {
      try {
        Deno.kill(pid, signal);
      } catch { /* It has already gone. */ }
    }
  };
  const stop = async () => {
    signalConnections("SIGKILL");
    try {
      server.kill("SIGKILL");
    } catch { /* It has already gone. */ }
    await server.status;
    Deno.removeSync(dir, { recursive: true });
  };
  try {
    await eventually(() => log().includes("Server listening"), "sshd to start");
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    port,
    path,
    /** The client's configuration file, for `[ssh] config`. */
    config: path("config"),
    /** The `[ssh]` table of a toolclad.toml. */
    toml: `[ssh]\nconfig = "${path("config")}"\n`,
    log,
    /** How many logins it has accepted. */
    logins: () => log().split("Accepted publickey").length - 1,
    /** How many of its processes hold a connection. */
    connections: () => connectionsOf(server.pid).length,
    /** SIGKILL drops every connection, and SIGSTOP makes each fall silent. */
    signalConnections,
    [Symbol.asyncDispose]: stop,
  };
}

export type Sshd = Awaited<ReturnType<typeof startSshd>>;
