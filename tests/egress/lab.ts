/**
 * Two test hosts, each a network namespace, joined to each other and to nothing else. toolclad runs
 * on the near one, which has its own tun device and resolver settings.
 */
import assert from "node:assert/strict";
import { cliEnv, outputOf } from "../support/cli.ts";
import { findProgram, testUnless } from "../support/needs.ts";
import { REPO, type TempProject, tempProject } from "../support/project.ts";
import { reachableProgram } from "../support/reachable.ts";
import { pathFor, type User } from "../support/users.ts";

export const [TARGET, NEIGHBOUR] = ["10.9.0.1", "10.9.0.2"];
export const [TARGET6, NEIGHBOUR6] = ["fd09::1", "fd09::2"];
const LOOPBACK = ["127.0.0.1", "127.0.0.2", "::1"];

const FAR = `ip link set lo up; echo ready; read -r _`;
const NEAR = `ip link set lo up
ip link add near type veth peer name far netns $1
ip address add 10.9.0.100/24 dev near; ip address add fd09::100/64 dev near nodad; ip link set near up
nsenter -t $1 -n sh -ec 'for a in ${TARGET} ${NEIGHBOUR}; do ip address add $a/24 dev far; done
  for a in ${TARGET6} ${NEIGHBOUR6}; do ip address add $a/64 dev far nodad; done; ip link set far up'
ip route add default via ${TARGET}; ip route add ::/0 via ${TARGET6}
mount -t tmpfs -o mode=755 none /dev/net; mknod -m 666 /dev/net/tun c 10 200
mount --bind $2/resolv.conf /etc/resolv.conf; mount --bind $2/hosts /etc/hosts
echo ready; read -r _`;

/** What a host lacks, so that each way of holding is the one that it is left with. */
export const LACKING = {
  "slirp4netns": [],
  "relay": ["/dev/net/tun"],
  "the relay alone": ["slirp4netns", "nft", "ip"],
};

async function untilReady(argv: string[]) {
  const child = new Deno.Command(argv[0], {
    args: argv.slice(1),
    env: { DENO_NO_UPDATE_CHECK: "1" },
    stdin: "piped",
    stdout: "piped",
  })
    .spawn();
  const reader = child.stdout.getReader();
  assert.match(new TextDecoder().decode((await reader.read()).value), /ready/);
  await reader.cancel();
  return child;
}

export async function openLab() {
  const files = tempProject({
    "resolv.conf": `nameserver ${TARGET}\n`,
    "hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "asked": "",
  });
  const far = await untilReady(["unshare", "--net", "sh", "-ec", FAR]);
  const near = await untilReady(
    ["unshare", "--net", "--mount", "sh", "-ec", NEAR, "sh", `${far.pid}`, files.dir],
  );
  const on = (host: Deno.ChildProcess) => [findProgram("nsenter")!, "-t", `${host.pid}`, "-n"];
  const serve = [Deno.execPath(), "run", "-A", "--no-config", `${REPO}/tests/egress/servers.ts`];
  const servers = await Promise.all([
    untilReady([...on(far), ...serve, files.dir, TARGET, NEIGHBOUR, TARGET6, NEIGHBOUR6]),
    untilReady([...on(near), ...serve, files.dir, ...LOOPBACK]),
  ]);
  return {
    /** Has every host pass its PostgreSQL ports on to this Unix socket. */
    servePostgres: (socket: string) => Deno.symlinkSync(socket, files.path("postgres")),
    /** What to put before an argv to run it on the near host, less some files, and as some user. */
    near(cwd: string, lacking: string[] = [], uid?: number) {
      const hide = lacking.map((name) => name.includes("/") ? name : findProgram(name)!);
      const script = hide.map((path) =>
        path.startsWith("/dev/")
          ? "umount /dev/net; mount -t tmpfs none /dev/net"
          : `mount --bind /dev/null ${path}`
      );
      const user = uid === undefined
        ? []
        : ["setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];
      return [
        ...[...on(near), "-m", findProgram("unshare")!, "--mount", "/bin/sh", "-ec"],
        ...[[...script, 'cd "$0"', 'exec "$@"'].join("\n"), cwd, ...user],
      ];
    },
    /** The names that any name server of the lab has been asked about. */
    asked: () => Deno.readTextFileSync(files.path("asked")).split("\n"),
    async [Symbol.asyncDispose]() {
      for (const child of [...servers, near, far]) {
        await child.stdin.close();
        await child.status;
      }
      files[Symbol.dispose]();
    },
  };
}

export type Lab = Awaited<ReturnType<typeof openLab>>;

const NEEDED = ["bwrap", "slirp4netns", "nft", "ip", "nsenter", "setpriv", "perl"];

/** A test with a lab of its own. Only root can make the device, and be another user. */
export function testInLab(
  programs: string[],
  name: string,
  body: (lab: Lab, context: Deno.TestContext) => Promise<void>,
) {
  if (Deno.uid() !== 0) return Deno.test(`${name} (needs root)`, { ignore: true }, () => {});
  const missing = [...NEEDED, ...programs].filter((program) => !findProgram(program));
  testUnless(missing, name, async (context) => {
    await using lab = await openLab();
    await body(lab, context);
  });
}

export interface Setting {
  user: User;
  lacking?: string[];
  env?: Record<string, string>;
}

/** Starts `argv` on the near host, in the project's folder. The child's id is the program's own. */
export function startNear(lab: Lab, project: TempProject, argv: string[], setting: Setting) {
  const { user, lacking, env } = setting;
  const { uid = 0 } = user;
  new Deno.Command("chown", { args: ["-R", `${uid}:${uid}`, project.dir] }).outputSync();
  const own = uid ? { HOME: project.path(".home"), DENO_DIR: project.path(".deno") } : {};
  // With an empty cache of its own, Deno would try to install the packages again.
  const offline = uid && argv[1] === "run" && argv[0] === Deno.execPath();
  const words = offline ? argv.toSpliced(2, 0, "--node-modules-dir=manual", "--no-lock") : argv;
  const [program, ...args] = [
    ...lab.near(project.dir, lacking, user.uid),
    reachableProgram(words[0]),
    ...words.slice(1).map((word) => pathFor(user, word)),
  ];
  return new Deno.Command(program, {
    args,
    clearEnv: true,
    env: cliEnv(project, { DENO_NO_UPDATE_CHECK: "1", ...own, ...env }),
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export async function runNear(lab: Lab, project: TempProject, argv: string[], setting: Setting) {
  const child = startNear(lab, project, argv, setting);
  await child.stdin.close();
  return await outputOf(child);
}

/** A program that tries each `PROTOCOL,HOST,PORT`, and prints those that it reached. */
export const PROBE = Deno.readTextFileSync(`${REPO}/tests/egress/probe.pl`);

/** Each place at which the lab's hosts listen, for the probe. */
export const EVERYWHERE = [TARGET, NEIGHBOUR, TARGET6, NEIGHBOUR6, ...LOOPBACK]
  .flatMap((host) => [80, 81].flatMap((port) => [`tcp,${host},${port}`, `udp,${host},${port}`]))
  .sort();

export const sortedLines = (text: string) => text.split("\n").filter(Boolean).sort();
