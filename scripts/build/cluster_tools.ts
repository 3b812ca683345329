import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** A real API server and the clients that the cluster packs are tested with. */
export const CLUSTER_PACKAGES = [
  "kubernetes-server=1.34",
  "kubernetes-client=1.34",
  "kubernetes-helm",
  "etcd",
  "docker-cli",
];

const PROGRAMS = ["kube-apiserver", "kube-controller-manager", "kubectl", "helm", "etcd", "docker"];

export const CLUSTER_PREFIX = join(
  Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"),
  "toolclad",
  "kubernetes-1.34",
);

export const CLUSTER_BIN = join(CLUSTER_PREFIX, "bin");

export function missingClusterTools(): string[] {
  return PROGRAMS.filter((name) => !existsSync(join(CLUSTER_BIN, name)));
}
