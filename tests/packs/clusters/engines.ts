/** Two servers for the docker client, each on a socket in a folder of the test's own. */
import { CLUSTER_BIN } from "../../support/cluster.ts";
import { outputOf } from "../../support/cli.ts";
import { eventually, tempProject } from "../../support/project.ts";

/** Podman keeps locks and caches in fixed places, which are covered for it alone. */
const PODMAN = `for dir in /run /dev/shm /var/lib /var/cache; do mount -t tmpfs none "$dir"; done
exec podman --root "$1/root" --runroot /run/storage --storage-driver vfs --cgroup-manager cgroupfs \
  --events-backend none --network-config-dir "$1/networks" system service --time 0 "unix://$1/sock"`;

/** Real, but in namespaces where it can only create containers, and not start them. */
export async function startPodman() {
  const folder = tempProject({ "image/empty": "" });
  const server = new Deno.Command("unshare", {
    args: ["-mn", "sh", "-ec", PODMAN, "sh", folder.dir],
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn();
  const env = { DOCKER_HOST: `unix://${folder.path("sock")}`, DOCKER_CONFIG: folder.dir };
  const run = async (program: string, args: string[]) => {
    const options = { args, env, cwd: folder.dir, stdout: "piped", stderr: "piped" } as const;
    const { code, stdout, stderr } = await outputOf(new Deno.Command(program, options).spawn());
    if (code !== 0) throw new Error(`${program} ${args.join(" ")}: ${stderr}`);
    return stdout;
  };
  const docker = (...args: string[]) => run(`${CLUSTER_BIN}/docker`, args);
  const stop = async () => {
    try {
      server.kill("SIGKILL");
    } catch { /* It has already gone. */ }
    await server.status;
    folder[Symbol.dispose]();
  };
  try {
    await eventually(() => docker("ps").catch(() => ""), "Podman to start");
    await run("tar", ["-cf", "image.tar", "-C", "image", "."]);
    await docker("import", "image.tar", "localhost/web:1");
  } catch (error) {
    await stop();
    throw error;
  }
  return { env, docker, [Symbol.asyncDispose]: stop };
}

/** A line of a log, framed as the Engine API frames stdout (1) and stderr (2). */
function frame(stream: number, text: string) {
  const line = new TextEncoder().encode(`2030-01-31T10:00:00.000000000Z ${text}\n`);
  return Uint8Array.of(stream, 0, 0, 0, 0, 0, 0, line.length, ...line);
}

const LOG = [frame(1, "first"), frame(1, "starting é"), frame(2, "fatal"), frame(1, "bye")];
const CONTAINERS = { web: 5, db: 50 };

const statsOf = (name: string, id: string, used: number) => ({
  name: `/${name}`,
  id,
  cpu_stats: { cpu_usage: { total_usage: used }, system_cpu_usage: 100, online_cpus: 2 },
  precpu_stats: { cpu_usage: { total_usage: 0 }, system_cpu_usage: 0 },
  memory_stats: { usage: 2 ** 28, limit: 2 ** 30 },
  networks: { eth0: { rx_bytes: 1000, tx_bytes: 2000 } },
  pids_stats: { current: 4 },
});

/** A stand-in for the Engine API, with two running containers. */
export function startEngine() {
  const folder = tempProject();
  const requests: string[] = [];
  const stop = new AbortController();
  const idOf = (name: string) => name.padEnd(64, "0");
  const options = { path: folder.path("sock"), signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, ({ method, url }) => {
    const [path, query] = url.replace(/^.*?\/\/[^/]*(\/v[\d.]+)?/, "").split("?");
    requests.push(`${method} ${path}${query ? `?${query}` : ""}`);
    if (path === "/_ping") {
      return new Response("OK", { headers: { "api-version": "1.44", ostype: "linux" } });
    }
    if (path === "/events") return new Response(new ReadableStream());
    if (path === "/containers/json") {
      return Response.json(
        Object.keys(CONTAINERS).map((name) => ({ Id: idOf(name), Names: [`/${name}`] })),
      );
    }
    const [, , asked = "", action] = path.split("/");
    const name = asked.replace(/0+$/, "");
    if (!(name in CONTAINERS)) {
      return Response.json({ message: `No such container: ${asked}` }, { status: 404 });
    }
    if (action === "restart") return new Response(null, { status: 204 });
    if (action === "stats") return Response.json(statsOf(name, idOf(name), CONTAINERS[name]));
    if (action === "json") return Response.json({ Id: idOf(name), Config: { Tty: false } });
    return new Response(new Blob(LOG.slice(-Number(new URLSearchParams(query).get("tail")))));
  });
  return {
    env: { DOCKER_HOST: `unix://${folder.path("sock")}`, DOCKER_CONFIG: folder.dir },
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
      folder[Symbol.dispose]();
    },
  };
}
