/** Plays the parts of a cluster that are missing: the kubelet and the metrics server. */
import type { Cluster } from "../../support/cluster.ts";
import { eventually } from "../../support/project.ts";
import { HIDDEN } from "./bench.ts";

export function workload(namespace: string, name: string, image: string, kind = "Deployment") {
  const labels = { app: name };
  const container = { name: "app", image, env: [{ name: "PASSWORD", value: HIDDEN }] };
  const template = { metadata: { labels }, spec: { nodeName: "n1", containers: [container] } };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { namespace, name },
    spec: { selector: { matchLabels: labels }, template },
  };
}

export const namespaceNamed = (name: string) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name },
});

/** Waits for a pod of this image, reports it as ready or as crashing, and returns its name. */
export async function reportPod(
  cluster: Cluster,
  namespace: string,
  image: string,
  ready: boolean,
) {
  const { metadata: { name } } = await eventually(async () => {
    const { items } = JSON.parse(
      await cluster.kubectl(["get", "pods", "-n", namespace, "-o=json"]),
    );
    return items.find(({ spec }) => spec.containers[0].image === image);
  }, `a pod of ${image}`);
  const now = new Date().toISOString();
  const container = ready ? { restartCount: 0, state: { running: { startedAt: now } } } : {
    restartCount: 5,
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { exitCode: 3, finishedAt: now, containerID: "test://1" } },
  };
  const status = {
    phase: "Running",
    podIPs: [{ ip: "fd00::5" }],
    conditions: [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: now }],
    containerStatuses: [{ name: "app", image, imageID: "", ready, ...container }],
  };
  const patch = ["--subresource=status", "--type=merge", "-p", JSON.stringify({ status })];
  await cluster.kubectl(["patch", "pod", name, "-n", namespace, ...patch]);
  return name as string;
}

/** A deployment `web` whose first revision is healthy, and whose second crashes in this pod. */
export async function stageCrashLoop(cluster: Cluster, namespace: string) {
  await cluster.apply(namespaceNamed(namespace), workload(namespace, "web", "web:1"));
  await reportPod(cluster, namespace, "web:1", true);
  await cluster.apply(workload(namespace, "web", "web:2"));
  return await reportPod(cluster, namespace, "web:2", false);
}

const TIME = "2030-01-31T10:00:00.000000000Z";

/** The node `n1`, as a server on loopback that answers the API server's requests for logs. */
export async function startKubelet(cluster: Cluster) {
  const [cert, key] = [cluster.certificate, cluster.certificateKey]
    .map((file) => Deno.readTextFileSync(file));
  const options = { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} };
  const stop = new AbortController();
  const server = Deno.serve({ ...options, signal: stop.signal }, ({ url }) => {
    const query = new URL(url).searchParams;
    const lines = query.get("previous") === "true"
      ? ["starting", "", "caf\xe9", "fatal: no such table"]
      : [`since ${query.get("sinceSeconds")}`];
    const text = lines.slice(-Number(query.get("tailLines"))).map((line) => `${TIME} ${line}\n`);
    return new Response(Uint8Array.from(text.join(""), (letter) => letter.charCodeAt(0)));
  });
  await cluster.apply({
    apiVersion: "v1",
    kind: "Node",
    metadata: { name: "n1" },
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: server.addr.port } },
      allocatable: { cpu: "2", memory: "1Gi" },
    },
  });
  return { [Symbol.asyncDispose]: () => (stop.abort(), server.finished) };
}

/** Serves the metrics API from custom resources, with figures for one node and two pods. */
export async function stageMetrics(cluster: Cluster, namespace: string) {
  const definition = (plural: string, kind: string, scope: string) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.metrics.k8s.io`,
      annotations: { "api-approved.kubernetes.io": "unapproved" },
    },
    spec: {
      group: "metrics.k8s.io",
      scope,
      names: { plural, kind },
      versions: [{
        name: "v1beta1",
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
        },
      }],
    },
  });
  await cluster.apply(
    definition("pods", "PodMetrics", "Namespaced"),
    definition("nodes", "NodeMetrics", "Cluster"),
  );
  const apiVersion = "metrics.k8s.io/v1beta1";
  const pod = (name: string, cpu: string, memory: string) => ({
    apiVersion,
    kind: "PodMetrics",
    metadata: { namespace, name },
    containers: [{ name: "app", usage: { cpu, memory } }],
  });
  const usage = { cpu: "500m", memory: "512Mi" };
  const node = { apiVersion, kind: "NodeMetrics", metadata: { name: "n1" }, usage };
  const figures = [node, pod("busy", "250m", "10Mi"), pod("large", "5m", "300Mi")];
  await eventually(() => cluster.apply(...figures).catch(() => ""), "the metrics API");
}
