/** The wrapper under each program that a host may have as /bin/sh, with values that no manifest admits. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { HostDisk } from "../../src/hosts/disk.ts";
import { runJob } from "../../src/hosts/run.ts";
import { ConnectionPool } from "../../src/hosts/ssh/pool.ts";
import { realForm } from "../../src/project/disk.ts";
import { holdsFor, soup } from "../fuzz/support.ts";
import { exists } from "../support/hosts.ts";
import { rejects } from "../support/manifests.ts";
import { findProgram } from "../support/needs.ts";
import { eventually, tempProject, withEnv } from "../support/project.ts";
import { type Sshd, startSshd, testWithSshd, testWithSshdAsRoot } from "../support/sshd.ts";
import { processesWith, uniqueSeconds } from "../support/users.ts";

const decode = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
const ANY_TEXT = soup([
  ..."'\"\\!$`*~#;|&\n\r\t \x01\x7f\x1eāĂ\u2088é😀",
  "$nl",
  "$(id)",
  "\\c",
  "-n",
  "%s",
])
  .map((text) => text.replaceAll("\0", "").toWellFormed());

function hostAt(sshd: Sshd) {
  const pool = new ConnectionPool();
  const use = (work) =>
    pool.use({ address: "web1", user: "bash", configFile: sshd.config }, undefined, work);
  const run = (argv: string[], { env = {}, ...rest } = {}) =>
    use((connection) =>
      runJob(connection, {
        stages: [{ argv, successCodes: [0] }],
        launch: { env, extraPath: [] },
        ...{ sudo: false, timeoutMs: 60_000, maxBytes: 8_000_000, id: crypto.randomUUID() },
        ...rest,
      })
    );
  return { use, run, [Symbol.asyncDispose]: () => pool.close() };
}

for (const shell of ["dash", "bash", "busybox"]) {
  const test = shell === "dash" ? testWithSshd : testWithSshdAsRoot;
  test([shell], `the wrapper holds with ${shell} as /bin/sh`, async (t) => {
    const binds = shell === "dash" ? {} : { [Deno.realPathSync("/bin/sh")]: findProgram(shell)! };
    await using sshd = await startSshd({ binds });
    await using host = hostAt(sshd);
    const kept = new Set<string>();
    using _grace = withEnv({ TOOLCLAD_KILL_GRACE_MS: "0" });

    await t.step(
      "any argv and any variable arrive as they were sent",
      () =>
        holdsFor(
          fc.tuple(fc.array(ANY_TEXT, { maxLength: 20, size: "max" }), ANY_TEXT),
          12,
          async ([words, value]) => {
            const argv = await host.run(["printf", "%s\\0", "first", ...words]);
            assert.deepEqual(decode(argv.stdout).split("\0"), ["first", ...words, ""]);
            // The wrapper has a variable of this name too.
            assert.equal(
              decode((await host.run(["printenv", "d"], { env: { d: value } })).stdout),
              `${value}\n`,
            );
          },
        ),
    );

    await t.step("so does any input, read or not", async () => {
      const stdin = Uint8Array.from({ length: 2_000_000 }, (_, i) => (i * i >> 3) % 256);
      assert.equal(Buffer.compare((await host.run(["cat"], { stdin })).stdout, stdin), 0);
      assert.equal((await host.run(["true"], { stdin })).exitCode, 0);
    });

    await t.step(
      "each call starts in an empty folder, and one that was left empty is used again",
      async () => {
        const dirs = new Set<string>();
        for (
          const litter of [
            "",
            "",
            "touch .x",
            "",
            "ln -s gone ..x",
            "",
            "chmod 0 .",
            "",
            "mkdir '*'",
            "",
          ]
        ) {
          const { stdout, exitCode } = await host.run(["sh", "-c", `ls -A && pwd; ${litter}`]);
          assert.match(`${exitCode} ${decode(stdout)}`, /^0 \/tmp\/toolclad-[\w-]+\/work\n$/);
          dirs.add(decode(stdout).trim());
        }
        assert.ok(dirs.size < 10);
        dirs.forEach((dir) => kept.add(dir));
      },
    );

    await t.step("exit codes, signals and the deadline", async () => {
      const ending = async (text: string, rest = {}) => {
        const { ended, exitCode, signal, stderr } = await host.run(["sh", "-c", text], rest);
        return [ended, exitCode, signal, decode(stderr)];
      };
      assert.deepEqual(await ending("exit 139"), ["exit", 139, undefined, ""]);
      assert.deepEqual(await ending("kill -s KILL $$"), ["exit", -1, "SIGKILL", ""]);
      const seconds = uniqueSeconds();
      assert.equal(
        (await ending(`trap '' TERM; sleep ${seconds}`, { timeoutMs: 300 }))[0],
        "timeout",
      );
      await eventually(() => processesWith(seconds).length === 0, "the group to end");
    });

    await t.step(
      "links lead where they do on this machine, and one that appears later refuses the call",
      async () => {
        using project = tempProject({ "a/b/file": "", "odd\n'name/x": "" });
        const links = {
          up: "a/b/..",
          abs: project.path("a"),
          "a/back": "../up/b",
          gone: "no/such",
          odd: "odd\n'name",
        };
        for (const [name, target] of Object.entries(links)) {
          Deno.symlinkSync(target, project.path(name));
        }
        const paths = ["up/b/file", "abs/back/file", "gone/x", "odd/x", "odd", "a/./b/"].map((
          path,
        ) => `${project.dir}/${path}`);
        const disk = new HostDisk();
        paths.forEach(disk.follow);
        await host.use((connection) => disk.learn(connection));
        assert.deepEqual(paths.map(disk.follow), paths.map(realForm));
        assert.equal((await host.run(["true"], { places: disk.places })).exitCode, 0);
        Deno.renameSync(project.path("a/b"), project.path("moved"));
        Deno.symlinkSync("../moved", project.path("a/b"));
        await rejects(
          host.run(["touch", project.path("ran")], { places: disk.places }),
          "invalid_arguments",
          /a path changed/,
        );
        assert.equal(exists(project.path("ran")), false);
      },
    );

    await t.step("the folders go with the connection", async () => {
      await host[Symbol.asyncDispose]();
      await eventually(() => ![...kept].some(exists), "the folders to go");
    });
  });
}

testWithSshd(
  [],
  "a host that can no longer hear toolclad keeps the deadline by itself",
  async () => {
    await using sshd = await startSshd();
    await using host = hostAt(sshd);
    const seconds = uniqueSeconds();
    const running = host.run(["sleep", seconds], { timeoutMs: 2000 });
    await eventually(() => processesWith(seconds).length > 0, "the tool to start");
    sshd.signalConnections("SIGSTOP");
    await eventually(() => processesWith(seconds).length === 0, "the tool to end");
    sshd.signalConnections("SIGKILL");
    const { ended, warnings } = await running;
    assert.deepEqual([ended, ...warnings], [
      "timeout",
      "The host did not confirm that the tool has ended, so it may still be running.",
    ]);
  },
);

testWithSshd([], "more calls at once than a connection takes all succeed", async () => {
  for (const [settings, calls] of [[[], 20], [["MaxSessions 1"], 3]] as const) {
    await using sshd = await startSshd({ settings: [...settings] });
    await using host = hostAt(sshd);
    const results = await Promise.all(
      Array.from({ length: calls }, (_, i) => host.run(["echo", `${i}`])),
    );
    assert.deepEqual(
      results.map(({ stdout, stderr }) => decode(stdout) + decode(stderr)),
      results.map((_, i) => `${i}\n`),
    );
    assert.ok(sshd.logins() <= 4, `${sshd.logins()} logins`);
  }
});

testWithSshd([], "a login that leads no process group is refused", async () => {
  await using sshd = await startSshd({
    settings: ['ForceCommand sh -c "$SSH_ORIGINAL_COMMAND"; true'],
  });
  await using host = hostAt(sshd);
  await rejects(host.run(["true"]), "guard_unavailable", /no process group of its own/);
});
