import assert from "node:assert/strict";
import { startCluster, testWithCluster } from "../support/cluster.ts";
import { startSshd } from "../support/sshd.ts";
import { openPack } from "./clusters/bench.ts";
import { helmCases } from "./clusters/helm_cases.ts";
import { kubectlCases } from "./clusters/kubectl_cases.ts";
import { stageMetrics, startKubelet } from "./clusters/staging.ts";

testWithCluster(["jq", "sshd", "ssh"], "the kubectl and helm packs", async (t) => {
  await using cluster = await startCluster();
  await using _kubelet = await startKubelet(cluster);
  await using sshd = await startSshd();
  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: `${cluster.home}/.kube/cache` };

  await t.step("top says when there is no metrics server", async () => {
    await using pack = await openPack("kubectl", env);
    await pack.results("contexts");
    await pack.fails("top", {}, /no metrics server/);
  });
  await t.step("a long list is cut with its total, and several kinds are not mixed", async () => {
    await using pack = await openPack("kubectl", env);
    const items = Array.from({ length: 510 }, (_, index) => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace: "kube-node-lease", name: `c${1000 + index}${"x".repeat(index / 10)}` },
    }));
    await cluster.kubectl(["create", "--validate=false", "-f", "-"], {
      apiVersion: "v1",
      kind: "List",
      items,
    });
    const listed = await pack.results("get", { namespace: "kube-node-lease", resource: "cm" });
    assert.equal(listed.total, 510);
    assert.deepEqual(
      listed.items.map(({ name, data }) => [name, data]),
      items.slice(0, 200).map(({ metadata }) => [metadata.name, "0"]),
    );
    await stageMetrics(cluster, "default");
    await pack.fails("get", { resource: "api-extensions" }, /several kinds/);
  });
  for (const [place, ssh] of [["here", undefined], ["remote", sshd.toml]] as const) {
    for (const [name, cases] of [["kubectl", kubectlCases], ["helm", helmCases]] as const) {
      await t.step(`${name}, ${place}`, async (t) => {
        await using pack = await openPack(name, env, ssh);
        await cases(t, cluster, pack, `${name}-${place}`);
      });
    }
  }
});
