/** The contract of the platform interface. Each check runs inside the runtime under test. */
import assert from "node:assert/strict";
import { type SpawnOptions, SystemError } from "../../src/platform/interface.ts";
import { platform } from "../../src/platform/mod.ts";

const { files } = platform;
const bytes = (text: string) => new TextEncoder().encode(text);
const text = (data: Uint8Array) => new TextDecoder().decode(data);

function fails(code: string, message: string, call: () => unknown) {
  return assert.rejects(async () => await call(), (error: SystemError) => {
    assert.deepEqual([error instanceof SystemError, error.code, error.message], [
      true,
      code,
      message,
    ]);
    return true;
  });
}

async function start([program, ...args]: string[], options: Partial<SpawnOptions> = {}) {
  const seen = { stdout: "", stderr: "" };
  const child = await platform.spawn({
    ...{ program, args, cwd: "/", env: {}, stdin: "null" },
    onStdout: (chunk) => seen.stdout += text(chunk),
    onStderr: (chunk) => seen.stderr += text(chunk),
    ...options,
  });
  const ended = async () => (await child.drained, { ...await child.exited, ...seen });
  return { child, ended };
}

const run = async (argv: string[], options?: Partial<SpawnOptions>) =>
  (await start(argv, options)).ended();
const sh = (script: string) => ["/bin/sh", "-c", script];

export const CHECKS: Record<string, (dir: string) => Promise<void> | void> = {
  async "files are private by default and are read back as written"(dir) {
    files.makeDir(`${dir}/a/b`, { recursive: true });
    files.makeDir(`${dir}/a/b`, { recursive: true });
    files.create(`${dir}/a/z`, "é");
    await files.createAsync(`${dir}/a/m`, new Uint8Array(3_000_000).fill(1), 0o400);
    await run(["/bin/ln", "-s", "z", `${dir}/a/link`]);
    const { kind, size, mode, uid } = files.stat(`${dir}/a/link`)!;
    assert.deepEqual([kind, size, mode, uid], ["file", 2, 0o600, platform.uid()]);
    assert.deepEqual(["b", "m"].map((name) => files.stat(`${dir}/a/${name}`)!.mode), [
      0o700,
      0o400,
    ]);
    assert.equal(files.lstat(`${dir}/a/link`)!.kind, "symlink");
    assert.equal(files.readLink(`${dir}/a/link`), "z");
    assert.equal(files.realPath(`${dir}/a/b/../link`), `${dir}/a/z`);
    assert.deepEqual(files.read(`${dir}/a/z`), bytes("é"));
    assert.equal((await files.readAsync(`${dir}/a/m`)).length, 3_000_000);
    assert.match(text(files.read("/proc/self/stat")), new RegExp(`^${platform.pid} `));
    assert.deepEqual(
      files.list(`${dir}/a`).map(({ name, kind }) => `${name} ${kind}`),
      ["b dir", "link symlink", "m file", "z file"],
    );
    files.chmod(`${dir}/a/z`, 0o644);
    files.rename(`${dir}/a/z`, `${dir}/z`);
    assert.equal(files.stat(`${dir}/a/link`), undefined);
    assert.equal(files.stat(`${dir}/z/beneath`), undefined);
    assert.equal(files.stat(`${dir}/z`)!.mode, 0o644);
    files.remove(`${dir}/a/b`);
    files.remove(`${dir}/a/link`);
    await run(["/bin/ln", "-s", dir, `${dir}/a/up`]);
    for (const name of ["a/up", "a", "a", "z/beneath"]) await files.removeTree(`${dir}/${name}`);
    assert.deepEqual(files.list(dir), [{ name: "z", kind: "file" }]);
  },

  async "an open file appends, reads anywhere and truncates"(dir) {
    const file = files.open(`${dir}/log`, "append");
    file.append(bytes("abcdef"));
    assert.equal(text(file.read(1, 2)), "bc");
    file.append(bytes("gh"));
    assert.equal(text(file.read(5, 100)), "fgh");
    file.truncate(2);
    file.append(bytes("!"));
    await file.sync();
    assert.deepEqual([file.info().size, file.info().mode], [3, 0o600]);
    assert.equal(file.read(9, 1).length, 0);
    file.close();
    assert.equal(text(files.read(`${dir}/log`)), "ab!");
  },

  async "file errors have one code and one message"(dir) {
    const [file, gone, loop] = ["file", "gone", "loop"].map((name) => `${dir}/${name}`);
    files.create(file, "");
    await run(["/bin/ln", "-s", loop, loop]);
    for (const name of ["read", "readAsync", "list", "realPath", "readLink", "remove"]) {
      await fails("ENOENT", `no such file or directory: ${gone}`, () => files[name](gone));
    }
    await fails("ENOENT", `no such file or directory: ${gone}`, () => files.open(gone, "read"));
    await fails("ENOENT", `no such file or directory: ${gone}`, () => files.rename(gone, file));
    for (const path of [file, loop]) {
      const exists = `file already exists: ${path}`;
      await fails("EEXIST", exists, () => files.create(path, ""));
      await fails("EEXIST", exists, () => files.createAsync(path, bytes("")));
      await fails("EEXIST", exists, () => files.makeDir(path));
    }
    await fails(
      "EEXIST",
      `file already exists: ${file}`,
      () => files.makeDir(file, { recursive: true }),
    );
    await fails(
      "ENOENT",
      "no such file or directory: /proc/a/b",
      () => files.makeDir("/proc/a/b", { recursive: true }),
    );
    await fails("EISDIR", `is a directory: ${dir}`, () => files.read(dir));
    await fails("EISDIR", `is a directory: ${dir}`, () => files.readAsync(dir));
    await fails("ENOTDIR", `not a directory: ${file}`, () => files.list(file));
    await fails("ENOTEMPTY", `directory not empty: ${dir}`, () => files.remove(dir));
    await fails("EINVAL", `invalid argument: ${file}`, () => files.readLink(file));
    await fails("EINVAL", "invalid argument: a\0b", () => files.stat("a\0b"));
    await fails("ELOOP", `too many levels of symbolic links: ${loop}`, () => files.stat(loop));
    const long = `${dir}/${"x".repeat(300)}`;
    await fails("ENAMETOOLONG", `file name too long: ${long}`, () => files.stat(long));
    const full = files.open("/dev/full", "append");
    await fails("ENOSPC", "no space left on device: /dev/full", () => full.append(bytes("x")));
  },

  async "a child gets exactly the given argv, folder and environment"(dir) {
    assert.equal((await run(["/usr/bin/env"], { env: { A: "b c" } })).stdout, "A=b c\n");
    assert.equal((await run(["/bin/pwd"], { cwd: dir })).stdout, `${dir}\n`);
    const args = ["--help", "", "$(id) 'é'"];
    assert.equal((await run(["/usr/bin/printf", "%s|", ...args])).stdout, `${args.join("|")}|`);
    files.open(`${dir}/held-open`, "append");
    assert.doesNotMatch((await run(sh("ls -l /proc/$$/fd"))).stdout, /held-open/);
    const result = await run(sh("cat; echo out; echo err >&2; exit 127"));
    assert.deepEqual(result, { code: 127, signal: null, stdout: "out\n", stderr: "err\n" });
  },

  async "a child leads its own session, and the group can be signalled at once"() {
    const { child, ended } = await start(["/bin/cat", "/proc/self/stat"]);
    const [pid, , , , group, session] = (await ended()).stdout.split(" ").map(Number);
    assert.deepEqual([pid, group, session], [child.pid, child.pid, child.pid]);
    assert.equal(platform.kill(-child.pid, 0), false);
    assert.equal(platform.kill(child.pid, "SIGTERM"), false);
    for (let round = 0; round < 20; round++) {
      const { child, ended } = await start(["/bin/sleep", "60"]);
      assert.equal(platform.kill(-child.pid, 0), true);
      assert.equal(platform.kill(-child.pid, "SIGKILL"), true);
      assert.deepEqual(await ended(), { code: null, signal: "SIGKILL", stdout: "", stderr: "" });
    }
  },

  async "a child's end is seen while its own child holds the pipes"() {
    const { child } = await start(sh("sleep 60 & exit 3"));
    assert.deepEqual(await child.exited, { code: 3, signal: null });
    child.release();
    await child.drained;
    assert.equal(platform.kill(-child.pid, "SIGKILL"), true);
  },

  async "stdin is piped, and a reader that has gone is no error"() {
    const counter = await start(["/usr/bin/wc", "-c"], { stdin: "piped" });
    counter.child.write(new Uint8Array(1_000_000));
    counter.child.write(bytes("x"));
    counter.child.closeStdin();
    assert.equal((await counter.ended()).stdout, "1000001\n");
    const { child } = await start(["/bin/true"], { stdin: "piped" });
    await child.write(new Uint8Array(1_000_000));
    await child.exited;
    await child.write(bytes("late"));
    child.closeStdin();
    child.closeStdin();
  },

  async "a program that cannot start is an error, not an exit code"(dir) {
    const [gone, plain, orphan] = ["gone", "plain", "orphan"].map((name) => `${dir}/${name}`);
    files.create(plain, "#!/bin/sh\n");
    files.create(orphan, `#!${gone}\n`, 0o700);
    const missing = "no such file or directory";
    await fails("ENOENT", `${missing}: ${gone}`, () => run([gone]));
    await fails("ENOENT", `${missing}: ${orphan}`, () => run([orphan]));
    const changed = `${dir}/changed`;
    files.create(changed, files.read("/bin/true"), 0o700);
    await run([changed]);
    files.rename(orphan, changed);
    await fails("ENOENT", `${missing}: ${changed}`, () => run([changed]));
    await fails("ENOENT", `${missing}: /bin/true`, () => run(["/bin/true"], { cwd: gone }));
    await fails("EACCES", `permission denied: ${plain}`, () => run([plain]));
    await fails("EACCES", `permission denied: ${dir}`, () => run([dir]));
    await fails("EINVAL", "invalid argument: /bin/true", () => run(["/bin/true", "a\0b"]));
    const huge = ["/bin/true", "x".repeat(200_000)];
    await fails("E2BIG", "argument list too long: /bin/true", () => run(huge));
  },

  async "hashes agree with the standard at every size"() {
    const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert.equal(platform.sha256("abc"), abc);
    for (const size of [0, 55, 56, 64, 5000, 1_000_000]) {
      const data = new Uint8Array(size + 1).fill(size % 251).subarray(1);
      const expected = platform.nodeCrypto().createHash("sha256").update(data).digest("hex");
      assert.deepEqual([platform.sha256(data), await platform.sha256Async(data)], [
        expected,
        expected,
      ]);
    }
    assert.match(platform.randomHex(8), /^[0-9a-f]{16}$/);
    assert.notEqual(platform.randomHex(8), platform.randomHex(8));
  },

  async "timers fire in order unless they are cleared, however early they were set"() {
    const child = await start(["/bin/sleep", "30"]);
    const fired: string[] = [];
    const timer = (name: string, ms: number) => platform.startTimer(() => fired.push(name), ms);
    timer("cleared at once", 5)();
    const clear = timer("cleared later", 1500);
    timer("long", 400);
    timer("short", 5);
    await new Promise<void>((resolve) => platform.startTimer(resolve, 600));
    clear();
    await new Promise<void>((resolve) => platform.startTimer(resolve, 1000));
    platform.kill(child.child.pid, "SIGKILL");
    assert.deepEqual(fired, ["short", "long"]);
  },

  async "the process describes itself"() {
    assert.match(platform.runtime, /^(deno|node) \d+\.\d+\.\d+$/);
    assert.equal(platform.env("NODE_V8_COVERAGE"), "");
    for (const name of ["UNSET", "toString", "", "a=b"]) {
      assert.equal(platform.env(name), undefined);
    }
    assert.equal(platform.tempDir(), "/tmp");
    assert.equal(platform.isTerminal("stdout"), false);
    assert.equal(files.stat(platform.selfCommand()[0])!.kind, "file");
    assert.ok((await platform.resolveHost("localhost")).includes("127.0.0.1"));
  },
};
