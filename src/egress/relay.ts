/**
 * Carrying known TCP ports with no helper but toolclad itself. The namespace has no way out. A
 * second toolclad listens there on each destination, and hands connections over a Unix socket to
 * this one, which dials the destination that the socket stands for.
 */
import { REDACTED } from "../output/redact/redactor.ts";
import { platform } from "../platform/mod.ts";
import { canAddAddresses, relayCommand, type RelayOrder } from "../platform/relay_process.ts";
import { forwarder, listenAt } from "../platform/sockets.ts";
import { addressText, isLoopback, NAME_SERVER } from "./address.ts";
import type { Carrier, Link, LinkOptions } from "./carrier.ts";
import { Dials } from "./dials.ts";
import type { Find, Namespace } from "./namespace.ts";
import { addAddressMessage } from "./netlink.ts";
import { destinationText, type Endpoint } from "./reach.ts";
import { allowRules, baseRules } from "./rules.ts";

function refuses({ range, port, protocol }: Endpoint, find: Find): string | undefined {
  if (range.first !== range.last) return "the relay carries single addresses only";
  if (port === undefined) return "the relay needs a port, which [tool.network] destinations gives";
  if (protocol === "udp") return "the relay carries no UDP";
  if (isLoopback(range) || find("ip") || canAddAddresses()) return undefined;
  return "on Node, the relay needs iproute2 for any address but loopback";
}

/** With nftables and a route, an attempt to go elsewhere is seen before it fails. */
async function startRecording(namespace: Namespace): Promise<boolean> {
  if (!namespace.find("nft") || !namespace.find("ip")) return false;
  try {
    await namespace.run("nft", ["--file", "-"], baseRules());
  } catch {
    return false;
  }
  const routes =
    "route add local 0.0.0.0/0 dev lo table main\nroute add local ::/0 dev lo table main\n";
  // A host may have no IPv6.
  await namespace.run("ip", ["-force", "-batch", "-"], routes).catch(() => {});
  return true;
}

async function connect(options: LinkOptions): Promise<Link> {
  const { dir, nameServer, defer } = options;
  const namespace = await options.open();
  const { argv, env } = relayCommand()!;
  platform.files.makeDir(dir);
  defer(() => platform.files.removeTree(dir));
  const relay = await namespace.keep("the relay", [...namespace.enter, ...argv], {
    cwd: dir,
    env,
  });
  const records = await startRecording(namespace);
  await relay.line();
  // A socket's path must be short, and the folder's may not be.
  const listen = async (socket: string, accept: Parameters<typeof listenAt>[1]): Promise<void> =>
    defer((await listenAt(`/proc/${relay.pid}/cwd/${socket}`, accept)).close);
  const order = async (next: RelayOrder): Promise<number> => {
    relay.write(`${JSON.stringify(next)}\n`);
    return Number(await relay.line());
  };
  const dns = { host: NAME_SERVER, port: 53, socket: "toolclad-relay-dns" };
  await listen(dns.socket, nameServer.serveStream);
  await order({ netlink: [], streams: [dns], datagrams: [dns] });

  const dials = new Dials();
  const open = new Set<string>();
  const allow = async (endpoints: readonly Endpoint[]): Promise<void> => {
    const streams: RelayOrder["streams"] = [];
    for (const { host: name, range, port } of endpoints) {
      const host = addressText(range.first);
      if (open.has(`${host} ${port}`)) continue;
      const socket = `toolclad-relay-${open.add(`${host} ${port}`).size}`;
      // A client cannot learn that this address refuses, so its name's others are tried for it.
      const others = endpoints.filter((other) => other.host === name && other.port === port);
      const hosts = new Set([host, ...others.map((other) => addressText(other.range.first))]);
      const isSecret = nameServer.reach.sensitive?.includes(name);
      const shown = destinationText({
        host: isSecret ? REDACTED : name,
        port,
        protocol: "tcp",
      });
      const { accept, close } = forwarder([...hosts], port!, () => dials.begin(shown));
      defer(close);
      await listen(socket, accept);
      streams.push({ host, port: port!, socket });
    }
    const foreign = endpoints.flatMap(({ range }) => isLoopback(range) ? [] : range.first);
    const byIp = foreign.length > 0 && namespace.find("ip");
    if (byIp) {
      const lines = foreign.map((address) => `address replace ${addressText(address)} dev lo\n`);
      await namespace.run("ip", ["-batch", "-"], lines.join("").replace(/:.*/g, "$& nodad"));
    }
    const tcp = endpoints.map((endpoint) => ({ ...endpoint, protocol: "tcp" as const }));
    if (records) await namespace.run("nft", ["--file", "-"], allowRules(tcp));
    await order({ netlink: byIp ? [] : foreign.map(addAddressMessage), streams, datagrams: [] });
  };
  await allow(options.endpoints);
  const unreachable = async (): Promise<string[]> =>
    dials.takeFailed(await order({ netlink: [], streams: [], datagrams: [] }));
  return { namespace, records, allow, unreachable };
}

export const RELAY: Carrier = {
  way: "relay",
  lacks: () => relayCommand() ? undefined : "a compiled program of your own cannot start the relay",
  refuses,
  connect,
};
