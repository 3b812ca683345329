/** Holding a tool to its targets. It is measured in a network namespace that leads nowhere. */
import { manifest } from "../manifests.ts";
import type { Row } from "../row.ts";
import { run } from "../workspace.ts";

const TARGET = "10.9.0.1";
const CLOSED_NETWORK = [
  ...["/usr/bin/unshare", "--user", "--map-root-user", "--net", "/bin/sh", "-ec"],
  `export PATH=/usr/sbin:/usr/bin; ip link set lo up; ip address add ${TARGET} dev lo; exec "$@"`,
  "sh",
];

type Times = Record<
  "held" | "confined" | "helpers" | "leastHelpers" | "download" | "bareDownload",
  number
>;

export const held: Row = async ({ workspace, program }) => {
  const args = { url: { type: "url", required: true, block_internal: true, scope_check: true } };
  const tool = (name: string, network: string | boolean, exec: string[]): string =>
    manifest(name, exec, { tool: { sandbox: { network } }, args });
  const curl = ["curl", "-sSf", "-o", "/dev/null", "-w", "%{{time_total}}", "{url}"];
  const project = workspace.project({
    "scope/scope.toml":
      `[scope]\nallowed_cidrs = ["${TARGET}/32"]\nallow_internal = ["${TARGET}/32"]`,
    "tools/held.clad.toml": tool("held", "targets", ["true", "{url}"]),
    "tools/confined.clad.toml": tool("confined", true, ["true", "{url}"]),
    "tools/download.clad.toml": tool("download", "targets", curl),
  });
  const times: Times = JSON.parse(
    await run(project, [...CLOSED_NETWORK, ...await program("held"), TARGET]),
  );
  const adding = {
    work: "What holding adds to a call with `network = true`, clean-up included",
    unit: "ms",
    measured: times.held - times.confined,
    target: 1.3,
  } as const;
  return [{
    ...adding,
    baseline: "setting up unshare, nft and slirp4netns with the same rules and hardening",
    base: times.helpers,
  }, {
    ...adding,
    baseline: "the same with one IPv4 rule and no hardening",
    base: times.leastHelpers,
  }, {
    work: "A held download of 100 MB",
    baseline: "the same through bare slirp4netns",
    unit: "ms",
    measured: times.download,
    base: times.bareDownload,
    target: 1 / 0.8,
  }];
};
