import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { baseRules } from "../../../src/egress/rules.ts";
import { medians, timed } from "../rounds.ts";
import { bareSpawn, probe, succeeded } from "./support.ts";

/** The least that holds one IPv4 port. */
const fewRules = (target: string): string =>
  `table inet bare {
    set blocked { type ipv4_addr . inet_service; flags dynamic; }
    chain out {
      type filter hook output priority 0; policy drop
      ip daddr ${target} tcp dport 80 accept
      add @blocked { ip daddr . th dport }
      reject
    }
  }`;

/** Starts a program, and waits for its first output. */
async function ready(program: string, ...args: string[]): Promise<ChildProcess> {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"] });
  await new Promise((resolve, reject) => {
    child.stdout.once("data", resolve).once("end", () => reject(new Error(`${args} failed`)));
  });
  return child;
}

/** Sets the helpers up by hand. Only `work` decides what is measured, and their end is not. */
async function withHelpers(
  [rules, ...flags]: string[],
  work: (pid: number) => Promise<number>,
): Promise<number> {
  const load = 'echo "$1" | nft -f - && echo ready && read -r _';
  const keeper = await ready("unshare", "-Urn", "sh", "-c", load, "sh", rules!);
  const slirp = await ready(
    ...["sh", "-c", 'exec slirp4netns "$@" 3>&1 >/dev/null', "sh", "--configure", "--mtu=65520"],
    ...["--disable-dns", ...flags, "--ready-fd=3", `${keeper.pid}`, "tap0"],
  );
  try {
    return await work(keeper.pid!);
  } finally {
    await Promise.all([keeper, slirp].map((child) => child.kill("SIGKILL") && once(child, "exit")));
  }
}

probe(async ({ execute, loadManifest }, [target = ""]) => {
  const megabyte = new Uint8Array(1_000_000);
  const server = createServer((client) =>
    client.once("data", () => {
      client.write("HTTP/1.0 200 OK\r\nContent-Length: 100000000\r\n\r\n");
      for (let sent = 0; sent < 100; sent++) client.write(megabyte);
      client.end();
    })
  );
  await once(server.listen(80, target), "listening");
  const url = `http://${target}/`;
  const call = (name: string): () => Promise<unknown> => {
    const tool = loadManifest(`tools/${name}.clad.toml`);
    return async () => succeeded(await execute(tool, { url })).raw_output;
  };
  const download = call("download");
  const curl = ["curl", "-sSf", "-o", "/dev/null", "-w", "%{time_total}", url];
  const least = [fewRules(target), "--disable-host-loopback"];
  const same = [
    baseRules({ tcp: 1, udp: 1 }),
    "--enable-ipv6",
    "--enable-sandbox",
    "--enable-seccomp",
  ];
  const settingUp = (settings: string[]) => (): Promise<number> => {
    const start = performance.now();
    return withHelpers(settings, () => Promise.resolve(performance.now() - start));
  };
  const setUp = await medians({ rounds: 30, warmUp: 5 }, {
    held: timed(call("held")),
    confined: timed(call("confined")),
    helpers: settingUp(same),
    leastHelpers: settingUp(least),
  });
  const speed = await medians({ rounds: 15, warmUp: 1 }, {
    download: async () => 1000 * Number(await download()),
    bareDownload: () =>
      withHelpers(
        least,
        async (pid) => 1000 * Number(await bareSpawn(["nsenter", `-t${pid}`, "-n", ...curl])),
      ),
  });
  server.close();
  return { ...setUp, ...speed };
});
