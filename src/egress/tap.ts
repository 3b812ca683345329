/** Carrying any TCP and UDP: a user-mode network stack on a tap device, behind nftables. */
import { parseAddress } from "../core/net/range.ts";
import { platform } from "../platform/mod.ts";
import { isIpv4, LINK, touches } from "./address.ts";
import type { Carrier, Link, LinkOptions } from "./carrier.ts";
import { allSteps, type Find, type Namespace } from "./namespace.ts";
import type { Endpoint } from "./reach.ts";
import { allowRules, baseRules } from "./rules.ts";

const TUN = "/dev/net/tun";
const MTU = 65520;

function lacksTun(): string | undefined {
  try {
    if (!platform.files.stat(TUN)) return `${TUN} is missing (modprobe tun; in Docker, --device)`;
    platform.files.open(TUN, "append").close();
    return undefined;
  } catch {
    return `this user may not open ${TUN} (its usual mode is 0666)`;
  }
}

function lacks(find: Find, packages: Record<string, string>): string | undefined {
  const needed = Object.entries({ ...packages, nft: "nftables", ip: "iproute2" });
  const missing = needed.filter(([program]) => !find(program)).map(([, name]) => name);
  return missing.length > 0 ? `install ${missing.join(" and ")}` : lacksTun();
}

function onLink({ range }: Endpoint): string | undefined {
  const taken = [LINK.ip.network, LINK.ip6.network].find((network) => touches(range, network));
  return taken && `the sandbox's own link uses ${taken}`;
}

function routes(): string {
  const { device, ip, ip6 } = LINK;
  const lines = [
    `link set ${device} mtu ${MTU} up`,
    `address add ${ip.own}/24 dev ${device}`,
    `route add default via ${ip.gateway}`,
    // What the rules mark leaves by the link, though its address is a loopback one.
    `route add default via ${ip.gateway} table 1`,
    "rule add pref 2 table local",
    "rule del pref 0",
    "rule add pref 1 fwmark 1 table 1",
  ];
  if (platform.files.stat("/proc/sys/net/ipv6")) {
    lines.push(
      `address add ${ip6.own}/64 dev ${device} nodad`,
      `route add ::/0 via ${ip6.gateway}`,
      // Without this, the kernel drops an answer for ::1 that comes over the link.
      `route add local ::1 dev ${device} table local metric 2000`,
    );
  }
  return `${lines.join("\n")}\n`;
}

async function connect(
  namespace: Namespace,
  { endpoints, nameServer }: LinkOptions,
  attach: () => Promise<unknown>,
): Promise<Link> {
  const load = async (rules: string): Promise<void> => {
    await namespace.run("nft", ["--file", "-"], rules);
  };
  await allSteps([
    attach().then(() => namespace.run("ip", ["-batch", "-"], routes())),
    nameServer.listen(namespace).then((ports) => load(baseRules(ports) + allowRules(endpoints))),
  ]);
  return { records: true, allow: (more) => load(allowRules(more)) };
}

export const SLIRP: Carrier = {
  way: "slirp4netns",
  lacks: (find) => lacks(find, { slirp4netns: "slirp4netns" }),
  refuses: onLink,
  connect: (namespace, options) =>
    connect(namespace, options, async () => {
      const argv = [
        namespace.find("slirp4netns")!,
        ...[`--mtu=${MTU}`, `--cidr=${LINK.ip.network}`, "--enable-ipv6", "--disable-dns"],
        ...["--enable-sandbox", "--enable-seccomp", "--ready-fd=3", "--exit-fd=0"],
        ...[`${namespace.pid}`, LINK.device],
      ];
      // It closes the descriptor on which it has said that it is ready, and it chatters on stdout.
      const moved = ["/bin/sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh", ...argv];
      await (await namespace.keep("slirp4netns", moved, "kill", { unterminated: true })).line();
    }),
};

/** pasta cannot watch a descriptor, so a shell stops it when stdin ends. */
const PASTA_KEEPER = `exec 3<&0
{ read -r _ <&3; kill 0; } >/dev/null 2>&1 &
trap : TERM
"$@" </dev/null 3<&-
kill 0`;

export const PASTA: Carrier = {
  way: "pasta",
  lacks: (find) => lacks(find, { pasta: "passt" }),
  refuses(endpoint) {
    const { first, last } = endpoint.range;
    const isUsual = first === last && first === parseAddress("127.0.0.1")!.first;
    if (isIpv4(first) && !isUsual && touches(endpoint.range, "127.0.0.0/8")) {
      return "of IPv4's loopback addresses, pasta reaches only 127.0.0.1";
    }
    return onLink(endpoint);
  },
  connect: (namespace, options) =>
    connect(namespace, options, async () => {
      const { device, ip, ip6 } = LINK;
      const argv = [
        namespace.find("pasta")!,
        ...["--foreground", "--quiet", "--pid", "/dev/stdout", "--ns-ifname", device],
        // As root it would become nobody, who may not enter the namespace.
        ...platform.uid() === 0 ? ["--runas", "0"] : [],
        ...["-a", ip.own, "-n", "24", "-g", ip.gateway, "-a", ip6.own, "-g", ip6.gateway],
        ...["--no-dhcp", "--no-dhcpv6", "--no-ra", "--no-icmp"],
        ...["-t", "-u", "-T", "-U"].flatMap((ports) => [ports, "none"]),
        `${namespace.pid}`,
      ];
      const kept = ["/bin/sh", "-c", PASTA_KEEPER, "toolclad-pasta", ...argv];
      await (await namespace.keep("pasta", kept, "ask")).line();
    }),
};
