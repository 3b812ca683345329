import assert from "node:assert/strict";
import type { Cluster } from "../../support/cluster.ts";
import { eventually } from "../../support/project.ts";
import { HIDDEN, type Pack } from "./bench.ts";
import { reportPod, stageCrashLoop, stageMetrics, workload } from "./staging.ts";

const event = (namespace: string, pod: string, reason: string, type: string, minute: number) => ({
  apiVersion: "v1",
  kind: "Event",
  metadata: { namespace, name: reason.toLowerCase() },
  involvedObject: { kind: "Pod", namespace, name: pod },
  lastTimestamp: `2030-01-31T10:0${minute}:00Z`,
  message: `"${reason}"\né`,
  count: minute,
  reason,
  type,
});

export async function kubectlCases(
  t: Deno.TestContext,
  cluster: Cluster,
  pack: Pack,
  namespace: string,
) {
  const ask = (command: string, args = {}, warning?: RegExp) =>
    pack.results(command, { namespace, ...args }, warning);
  const fails = (command: string, args: object, reason: RegExp) =>
    pack.fails(command, { namespace, ...args }, reason);
  const field = (object: string, path: string) =>
    cluster.kubectl(["get", object, "-n", namespace, `-o=jsonpath={${path}}`]);
  const pod = await stageCrashLoop(cluster, namespace);
  const metadata = { namespace, name: "db" };
  await cluster.apply(
    { apiVersion: "v1", kind: "Secret", metadata, stringData: { password: HIDDEN } },
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { env: "production" } },
    workload(namespace, "db", "db:1", "StatefulSet"),
    event(namespace, pod, "Pulled", "Normal", 1),
    event(namespace, pod, "BackOff", "Warning", 5),
  );
  const cause = `kubernetes.io/change-cause=kubectl set env deploy/web PASSWORD=${HIDDEN}`;
  await cluster.kubectl(["annotate", "deploy/web", "-n", namespace, cause]);

  await t.step("contexts", async () => {
    assert.deepEqual((await pack.results("contexts")).contexts, [
      { name: "admin", current: true, cluster: "test", user: "admin", namespace: "default" },
      { name: "guest", current: false, cluster: "test", user: "guest", namespace: "shop" },
    ]);
    await fails("get", { resource: "pods", context: "guest" }, /access rules.*guest/s);
  });

  await t.step("get", async () => {
    const { items, total } = await ask("get", { resource: "pods", selector: "app in (web)" });
    const row = items.find(({ name }) => name === pod);
    assert.deepEqual(
      [total, row.ready, row.status, row.ip, row.nominated_node],
      [2, "0/1", "CrashLoopBackOff", "fd00::5", "<none>"],
    );
    assert.match(row.restarts, /^5 \(\w+ ago\)$/);
    const field_selector = `metadata.namespace=${namespace}`;
    const everywhere = { resource: "secrets", all_namespaces: true, field_selector };
    const [secret] = (await pack.results("get", everywhere)).items;
    assert.deepEqual([secret.namespace, secret.name, secret.data], [namespace, "db", "1"]);
    assert.equal((await ask("get", { resource: "deploy", name: "web" })).items[0].images, "web:2");
    assert.equal((await ask("get", { resource: "jobs" }, /Nothing was found/)).total, 0);
    await fails("get", { resource: "pods", name: "nobody" }, /not found/);
  });

  await t.step("describe", async () => {
    const { spec, status } = await ask("describe", { resource: "pod", name: pod });
    assert.deepEqual(spec.containers[0].env, [{ name: "PASSWORD", value: "[hidden]" }]);
    assert.equal(status.containerStatuses[0].lastState.terminated.exitCode, 3);
    const deployment = await ask("describe", { resource: "deployments.apps", name: "web" });
    assert.equal(deployment.metadata.annotations["deployment.kubernetes.io/revision"], "2");
    const data = async (resource: string) => (await ask("describe", { resource, name: "db" })).data;
    assert.deepEqual(await data("secret"), { password: "[hidden]" });
    assert.deepEqual(await data("configmap"), { env: "production" });
    await fails("describe", { resource: "pod", name: "nobody" }, /not found/);
  });

  await t.step("logs", async () => {
    const { lines } = await ask("logs", { pod, previous: true, lines: 3 }, /./);
    assert.deepEqual(lines.map(({ text }) => text), ["", "caf\ufffd", "fatal: no such table"]);
    assert.deepEqual((await ask("logs", { pod, container: "app", since: "1h30m" })).lines, [
      { time: "2030-01-31T10:00:00.000000000Z", text: "since 5400" },
    ]);
    await fails("logs", { pod, container: "other" }, /not valid/);
  });

  await t.step("events", async () => {
    const { events } = await ask("events", { object: pod });
    assert.deepEqual(events.map(({ reason }) => reason), ["BackOff", "Pulled"]);
    assert.deepEqual((await ask("events", { object: pod, warnings_only: true })).events, [{
      time: "2030-01-31T10:05:00Z",
      type: "Warning",
      reason: "BackOff",
      namespace,
      object: `Pod/${pod}`,
      count: 5,
      message: '"BackOff"\né',
    }]);
    assert.deepEqual(await ask("events", { object: "nobody" }), { events: [], total: 0 });
  });

  await t.step("rollout-status, rollout-history and rollout-undo", async () => {
    const name = "web";
    const { complete, message } = await ask("rollout-status", { name });
    assert.deepEqual([complete, message.startsWith("Waiting")], [false, true]);
    const history = async (args: object) =>
      (await ask("rollout-history", args)).revisions.map((it) => [it.revision, ...it.images]);
    assert.deepEqual(await history({ name }), [[2, "web:2"], [1, "web:1"]]);
    assert.deepEqual(await history({ kind: "statefulset", name: "db" }), [[1, "db:1"]]);
    await fails("rollout-history", { name: "db" }, /No workload of that kind/);
    await fails("rollout-undo", { name, revision: 9 }, /unable to find specified revision/);
    assert.equal((await ask("rollout-undo", { name, revision: 2 })).changed, false);
    assert.equal((await ask("rollout-undo", { name })).changed, true);
    assert.equal((await ask("rollout-status", { name, wait: true })).complete, true);
    assert.deepEqual(await history({ name }), [[3, "web:1"], [2, "web:2"]]);
  });

  await t.step("rollout-restart, scale and delete-pod", async () => {
    assert.deepEqual(await ask("rollout-restart", { name: "web" }), {
      restarted: "deployment.apps/web",
    });
    assert.match(await field("deploy/web", ".spec.template.metadata.annotations"), /restartedAt/);
    const db = { kind: "statefulset", name: "db" };
    await reportPod(cluster, namespace, "db:1", true);
    assert.equal((await ask("rollout-status", { ...db, wait: true })).complete, true);
    await fails("scale", { ...db, replicas: 2, current_replicas: 7 }, /Expected replicas to be 7/);
    assert.deepEqual(await ask("scale", { ...db, replicas: 2 }), { scaled: "statefulset.apps/db" });
    await eventually(() => field("pod/db-1", ".metadata.name").catch(() => ""), "a second pod");
    assert.deepEqual(await ask("delete-pod", { name: "db-1" }), { deleted: "pod/db-1" });
    assert.notEqual(await field("pod/db-1", ".metadata.deletionTimestamp"), "");
    await fails("delete-pod", { name: "nobody" }, /not found/);
  });

  await t.step("top", async () => {
    await stageMetrics(cluster, namespace);
    assert.deepEqual((await ask("top", { sort_by: "memory" })).items, [
      { name: "large", cpu_cores: "5m", memory_bytes: "300Mi" },
      { name: "busy", cpu_cores: "250m", memory_bytes: "10Mi" },
    ]);
    const [node] = (await ask("top", { of: "nodes", all_namespaces: true })).items;
    assert.deepEqual(Object.values(node), ["n1", "500m", "25%", "512Mi", "50%"]);
  });
}
