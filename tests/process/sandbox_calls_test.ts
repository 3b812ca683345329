/** What the sandbox denies beyond files: system calls, the kernel's settings and abstract sockets. */
import assert from "node:assert/strict";
import { createServer } from "node:net";
import { closesAbstractSockets } from "../../src/process/sandbox/offer.ts";
import { systemCallFilter } from "../../src/process/sandbox/system_calls.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { testAsEachUser } from "../support/users.ts";
import { confined, run, runAs, sh, text } from "./support.ts";

const [ALLOW, KILL, EPERM, ENOSYS] = [0x7fff0000, 0x80000000, 0x50001, 0x50026];
const ARCHITECTURE = { x86_64: 0xc000003e, aarch64: 0xc00000b7 };

/** Numbers on x86-64 and arm64, arguments with which the call would do nothing, and the verdict. */
const CALLS: Record<string, [number, number, number[], number]> = {
  ptrace: [101, 117, [3, 0], EPERM],
  process_vm_readv: [310, 270, [0, 0, 0, 0, 0, 0], EPERM],
  add_key: [248, 217, [0, 0, 0], EPERM],
  keyctl: [250, 219, [9999], EPERM],
  bpf: [321, 280, [9999, 0, 0], EPERM],
  io_uring_setup: [425, 425, [0, 0], ENOSYS],
  clone3: [435, 435, [0, 0], ENOSYS],
  // CLONE_NEWUSER, with a flag that makes each call invalid.
  clone: [56, 220, [0x10000200, 0], EPERM],
  unshare: [272, 97, [0x10000001], EPERM],
  TIOCSTI: [16, 29, [99, 0x5412, 0], EPERM],
  "TIOCSTI, high bits set": [16, 29, [99, 2 ** 32 + 0x5412, 0], EPERM],
  TIOCLINUX: [16, 29, [99, 0x541c, 0], EPERM],
  vsock: [41, 198, [40, 9999, 0], EPERM],
  TCGETS: [16, 29, [99, 0x5401, 0], ALLOW],
  "unshare, no user namespace": [272, 97, [1], ALLOW],
  close: [3, 57, [99], ALLOW],
};

/** Runs the filter as the kernel would. */
function verdict(filter: Uint8Array, architecture: number, call: number, args: number[] = []) {
  const words = [
    call,
    architecture,
    0,
    0,
    ...args.flatMap((arg) => [arg >>> 0, arg / 2 ** 32 | 0]),
  ];
  const view = new DataView(filter.buffer);
  for (let at = 0, loaded = 0;; at += 8) {
    const [code, operand] = [view.getUint16(at, true), view.getUint32(at + 4, true)];
    if (code === 0x06) return operand;
    if (code === 0x20) loaded = words[operand / 4] ?? 0;
    else {
      const tests = { 0x15: loaded === operand, 0x35: loaded >= operand, 0x45: loaded & operand };
      at += 8 * filter[at + (tests[code] ? 2 : 3)];
    }
  }
}

Deno.test("the filter gives the same verdicts on x86-64 and arm64, and kills any other kind", () => {
  const filter = systemCallFilter(false);
  for (const [name, [x86, arm, args, wanted]] of Object.entries(CALLS)) {
    assert.equal(verdict(filter, ARCHITECTURE.x86_64, x86, args), wanted, name);
    assert.equal(verdict(filter, ARCHITECTURE.aarch64, arm, args), wanted, name);
  }
  assert.equal(verdict(filter, 0x40000003, 1), KILL);
  assert.equal(verdict(filter, ARCHITECTURE.x86_64, 0x40000000 + 521), ENOSYS);
  const nesting = systemCallFilter(true);
  assert.equal(verdict(nesting, ARCHITECTURE.x86_64, 272, [0x10000000]), ALLOW);
  assert.equal(verdict(nesting, ARCHITECTURE.x86_64, 101), EPERM);
});

testAsEachUser(["bwrap", "perl"], "the kernel applies the filter", async (user) => {
  using project = tempProject();
  const script = Object.values(CALLS).map(([x86, arm, args]) =>
    `syscall(${Deno.build.arch === "x86_64" ? x86 : arm}, ${args}); print $! + 0, " ";`
  ).join("");
  const { out } = await runAs(user, project, ["perl", "-e", script], confined());
  const seen = out.trim().split(" ").map((errno) => ({ 1: EPERM, 38: ENOSYS })[errno] ?? ALLOW);
  assert.deepEqual(seen, Object.values(CALLS).map((call) => call[3]));
});

testWith(["bwrap", "unshare"], "only a browser may make a user namespace", async () => {
  using project = tempProject();
  const argv = ["unshare", "--user", "true"];
  assert.match((await run(project, argv, confined())).err, /not permitted/);
  assert.equal((await run(project, argv, confined({ nestsSandbox: true }))).exitCode, 0);
});

testAsEachUser(["bwrap"], "the kernel's settings are read-only", async (user) => {
  using project = tempProject();
  const script = "cat /proc/sys/kernel/ostype; test -w /proc/sys/kernel/core_pattern || echo no";
  assert.equal((await runAs(user, project, sh(script), confined())).out, "Linux\nno\n");
});

testWith(["bwrap", "getent"], "localhost resolves, whatever of /etc is in sight", async () => {
  using project = tempProject();
  for (const more of [{}, { network: true }, { read: ["/etc"] }]) {
    const { out } = await run(project, ["getent", "ahosts", "localhost"], confined(more));
    assert.match(out, /^127\.0\.0\.1 /m);
  }
});

testWith(["bwrap"], "what starts the sandbox leaves no descriptor or variable in it", async () => {
  using project = tempProject();
  const env = { "odd-name": "1", IFS: "x", OPTIND: "x", PERL5OPT: "-Mabsent", SHLVL: "7" };
  for (const network of [false, true]) {
    const { out } = await run(project, ["env"], { env, ...confined({ network }) });
    const bare = (await run(project, ["env"], { env })).out;
    const others = (text: string) =>
      text.split("\n").filter((line) => !/^(HOME|PWD|NMAP_UNPRIVILEGED)=/.test(line)).sort();
    assert.deepEqual(others(out), others(bare));
    const listing = await run(project, ["ls", "/proc/self/fd"], confined({ network }));
    assert.equal(listing.out, (await run(project, ["ls", "/proc/self/fd"])).out);
  }
});

/** Asked apart from the product: 444 is landlock_create_ruleset, and this form gives its version. */
const landlockVersion = () => {
  const args = ["-e", "print syscall(444, 0, 0, 1)"];
  return Number(text(new Deno.Command("perl", { args }).outputSync().stdout));
};

testWith(["bwrap", "perl"], "the host's abstract sockets are closed, or doctor knows", async () => {
  using project = tempProject();
  const name = `toolclad-test-${crypto.randomUUID()}`;
  const server = createServer((client) => client.destroy());
  await new Promise<void>((listening) => server.listen(`\0${name}`, listening));
  const script = `print IO::Socket::UNIX->new(Peer => "\\0${name}") ? "open" : "closed"`;
  const argv = ["perl", "-MIO::Socket::UNIX", "-e", script];
  try {
    assert.equal((await run(project, argv)).out, "open");
    assert.equal((await run(project, argv, confined())).out, "closed");
    const canClose = landlockVersion() >= 6;
    assert.equal(await closesAbstractSockets(), canClose);
    const shared = await run(project, argv, confined({ network: true }));
    assert.equal(shared.out, canClose ? "closed" : "open");
  } finally {
    await new Promise((closed) => server.close(closed));
  }
});
