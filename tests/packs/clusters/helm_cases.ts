import assert from "node:assert/strict";
import { dirname } from "node:path";
import type { Cluster } from "../../support/cluster.ts";
import { HIDDEN, type Pack } from "./bench.ts";

const TEMPLATE = `apiVersion: v1
kind: Secret
metadata:
  labels:
    name: not-this
  name: "{{ .Release.Name }}-login"
stringData:
  password: {{ .Values.password }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  colour: {{ .Values.colour }}
`;

export async function helmCases(
  t: Deno.TestContext,
  cluster: Cluster,
  pack: Pack,
  namespace: string,
) {
  cluster.write("chart/templates/objects.yaml", TEMPLATE);
  cluster.write("chart/templates/NOTES.txt", "Sign in with {{ .Values.password }}");
  const about = "apiVersion: v2\nname: shop\nversion: 1.0.0\nappVersion: '7'\n";
  const chart = dirname(cluster.write("chart/Chart.yaml", about));
  for (const colour of ["green", "red"]) {
    const values = `--set=password=${HIDDEN},colour=${colour}`;
    await cluster.helm([
      "upgrade",
      "-i",
      "shop",
      chart,
      "-n",
      namespace,
      "--create-namespace",
      values,
    ]);
  }
  const release = { namespace, release: "shop" };

  await t.step("list", async () => {
    const [{ updated, ...first }, ...more] = (await pack.results("list", { namespace })).releases;
    assert.deepEqual([first, more], [
      { ...release, revision: 2, status: "deployed", chart: "shop-1.0.0", app_version: "7" },
      [],
    ]);
    assert.ok(Date.parse(updated) > 0, updated);
    const everywhere = await pack.results("list", { all_namespaces: true, pattern: "^sh" });
    assert.ok(everywhere.releases.some((it) => it.namespace === namespace));
    assert.deepEqual(await pack.results("list", { namespace, pattern: "^x" }), { releases: [] });
    await pack.fails("list", { namespace, context: "guest" }, /access rules/);
  });

  await t.step("status", async () => {
    const { revision, status, objects } = await pack.results("status", release);
    assert.deepEqual([revision, status], [2, "deployed"]);
    assert.deepEqual(objects, [
      { kind: "Secret", name: "shop-login" },
      { kind: "ConfigMap", name: "shop" },
    ]);
    assert.equal((await pack.results("status", { ...release, revision: 1 })).status, "superseded");
    await pack.fails("status", { namespace, release: "nobody" }, /no such release/);
  });

  await t.step("rollback and history", async () => {
    await pack.fails("rollback", { ...release, revision: 9 }, /no 9 version/);
    assert.deepEqual(await pack.results("rollback", { ...release, revision: 1 }), {
      rolled_back: true,
    });
    const colour = ["get", "configmap/shop", "-n", namespace, "-o=jsonpath={.data.colour}"];
    assert.equal(await cluster.kubectl(colour), "green");
    const { revisions } = await pack.results("history", { ...release, limit: 2 });
    assert.deepEqual(revisions.map((it) => [it.revision, it.status, it.description]), [
      [3, "deployed", "Rollback to 1"],
      [2, "superseded", "Upgrade complete"],
    ]);
  });
}
