import assert from "node:assert/strict";
import { testWithCluster } from "../support/cluster.ts";
import { startSshd } from "../support/sshd.ts";
import { HIDDEN, openPack, type Pack } from "./clusters/bench.ts";
import { startEngine, startPodman } from "./clusters/engines.ts";

async function hereAndRemote(
  t: Deno.TestContext,
  env: Record<string, string>,
  body: (pack: Pack) => Promise<void>,
) {
  await using sshd = await startSshd();
  for (const [place, ssh] of [["here", undefined], ["remote", sshd.toml]] as const) {
    await t.step(place, async () => {
      await using pack = await openPack("docker", env, ssh);
      await body(pack);
    });
  }
}

const REAL = "docker.ps and docker.inspect, against Podman";

if (Deno.uid() !== 0) Deno.test(`${REAL} (needs root)`, { ignore: true }, () => {});
else {
  testWithCluster(["podman", "sshd", "ssh"], REAL, async (t) => {
    await using podman = await startPodman();
    const create = (name: string, ...flags: string[]) =>
      podman.docker(
        "create",
        `--name=${name}`,
        "--network=none",
        ...flags,
        "localhost/web:1",
        "/serve",
        'a "b"',
      );
    await create(
      "web",
      `--env=PASSWORD=x=${HIDDEN}\n${HIDDEN}`,
      "--label=team=é",
      "--restart=always",
    );
    await create("idle");

    await hereAndRemote(t, podman.env, async (pack) => {
      const { containers, total } = await pack.results("ps", { name: "web" });
      const [{ name, image, state }] = containers;
      assert.deepEqual([total, name, image, state], [1, "web", "localhost/web:1", "created"]);
      assert.equal((await pack.results("ps")).total, 2);
      assert.deepEqual(await pack.results("ps", { state: "running" }), {
        containers: [],
        total: 0,
      });

      const web = await pack.results("inspect", { container: "web" });
      assert.deepEqual(
        [web.name, web.state.Status, web.program, web.arguments, web.labels, web.restart_policy],
        ["web", "created", "/serve", ['a "b"'], { team: "é" }, "always"],
      );
      assert.ok(web.environment_names.includes("PASSWORD"));
      await pack.fails("inspect", { container: "nobody" }, /no such container/);
    });
  });
}

testWithCluster(
  ["sshd", "ssh"],
  "docker.logs, stats and restart, against a stand-in",
  async (t) => {
    await using engine = startEngine();
    await hereAndRemote(t, engine.env, async (pack) => {
      const { lines } = await pack.results("logs", { container: "web", lines: 3, since: "15m" });
      assert.deepEqual(lines.map(({ text }) => text), ["starting é", "fatal", "bye"]);
      assert.equal(lines[0].time, "2030-01-31T10:00:00.000000000Z");
      assert.match(engine.requests.at(-1), /since=\d+/);
      await pack.fails("logs", { container: "nobody" }, /no such container/);

      const { containers } = await pack.results("stats");
      assert.deepEqual(containers.map((it) => [it.name, it.cpu_percent]), [["db", 100], [
        "web",
        10,
      ]]);
      assert.deepEqual((await pack.results("stats", { container: "web" })).containers, [{
        name: "web",
        cpu_percent: 10,
        memory_percent: 25,
        memory: "256MiB",
        memory_limit: "1GiB",
        network_received: "1kB",
        network_sent: "2kB",
        disk_read: "0B",
        disk_written: "0B",
        processes: 4,
      }]);

      assert.deepEqual(await pack.results("restart", { container: "db" }), { restarted: "db" });
      assert.equal(engine.requests.at(-1), "POST /containers/db/restart");
      await pack.results("restart", { container: "db", grace_seconds: 0 });
      assert.equal(engine.requests.at(-1), "POST /containers/db/restart?t=0");
      await pack.fails("restart", { container: "nobody" }, /no such container/);
    });
  },
);
