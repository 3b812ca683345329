/** Carrying any TCP and UDP: slirp4netns on a tap device, behind nftables. */
import { platform } from "../platform/mod.ts";
import { LINK, touches } from "./address.ts";
import type { Carrier, Link, LinkOptions } from "./carrier.ts";
import type { Find } from "./namespace.ts";
import type { Endpoint } from "./reach.ts";
import { allowRules, baseRules } from "./rules.ts";

const TUN = "/dev/net/tun";
const PACKAGES: Record<string, string> = {
  slirp4netns: "slirp4netns",
  nft: "nftables",
  ip: "iproute2",
};
const MTU = 65520;

function lacksTun(): string | undefined {
  try {
    if (!platform.files.stat(TUN)) return `provide ${TUN} (modprobe tun; in Docker, --device)`;
    platform.files.open(TUN, "append").close();
    return undefined;
  } catch {
    return `let this user open ${TUN} (its usual mode is 0666)`;
  }
}

function lacks(find: Find): string | undefined {
  const missing = Object.keys(PACKAGES).filter((program) => !find(program));
  const why = missing.length > 0
    ? `install ${missing.map((program) => PACKAGES[program]).join(" and ")}`
    : lacksTun();
  return why && `to hold any port, a range or UDP, ${why}`;
}

function refuses({ range }: Endpoint): string | undefined {
  const taken = [LINK.ip.network, LINK.ip6.network].find((network) => touches(range, network));
  return taken && `the sandbox's own link uses ${taken}`;
}

function routes(): string {
  const { device, ip, ip6 } = LINK;
  const lines = [
    "link set lo up",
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
  return lines.join("\n");
}

/** Loopback addresses may cross the link, and IPv6 is ready at once. */
const SETTINGS = `cd /proc/sys/net
for key in route_localnet accept_local; do echo 1 >ipv4/conf/all/$key; done
[ ! -d ipv6 ] || for key in accept_dad accept_ra disable_ipv6; do echo 0 >ipv6/conf/default/$key; done`;

/** All this text is toolclad's own, with addresses and ports that it wrote from numbers. */
const input = (text: string): string => `<<'END'\n${text}\nEND`;

async function connect(options: LinkOptions): Promise<Link> {
  const { find, nameServer, endpoints } = options;
  const rules = baseRules(await nameServer.listen(options.defer)) + allowRules(endpoints);
  // The rules take longest, and load meanwhile. A device that slirp4netns made itself would cost
  // 30 ms when it ends; this one goes with the namespace, in the kernel's own time.
  const namespace = await options.open(
    `{ ${find("nft")} --file - ${input(rules)}\n} & rules=$!
${SETTINGS}
${find("ip")} tuntap add ${LINK.device} mode tap`,
    true,
  );
  const argv = [
    find("slirp4netns")!,
    ...[`--mtu=${MTU}`, `--cidr=${LINK.ip.network}`, "--enable-ipv6", "--disable-dns"],
    ...["--enable-sandbox", "--enable-seccomp", "--ready-fd=3", "--exit-fd=0"],
    ...[`${namespace.pid}`, LINK.device],
  ];
  // It chatters on stdout, so its sign of being ready gets that pipe to itself.
  const moved = ["/bin/sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh", ...argv];
  await (await namespace.keep("slirp4netns", moved, { unterminated: true })).line();
  await namespace.setUp(`${find("ip")} -batch - ${input(routes())}\nwait $rules`);
  return {
    namespace,
    records: true,
    async allow(more) {
      await namespace.run("nft", ["--file", "-"], allowRules(more));
    },
  };
}

export const SLIRP: Carrier = { way: "slirp4netns", lacks, refuses, connect };
