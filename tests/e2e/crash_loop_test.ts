import assert from "node:assert/strict";
import { assertNothingShown, assertNothingStored, RUNTIME } from "../packs/clusters/bench.ts";
import { stageCrashLoop, startKubelet } from "../packs/clusters/staging.ts";
import { cli } from "../support/cli.ts";
import { startCluster, testWithCluster } from "../support/cluster.ts";
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { tempProject } from "../support/project.ts";

testWithCluster(["jq", "bwrap"], "an agent finds a crash loop and rolls it back", async () => {
  await using cluster = await startCluster();
  await using _kubelet = await startKubelet(cluster);
  await stageCrashLoop(cluster, "shop");
  const config = `${RUNTIME}[runtime.homes]\nkubectl = "${cluster.home}"\n`;
  using project = tempProject({ "toolclad.toml": config });
  const added = await cli(project, ["add", "kubectl"]);
  assert.equal(added.code, 0, added.stderr);

  const asked: string[] = [];
  await using mcp = await connectStdio(project, [], {
    onElicit: ({ message }) => (asked.push(message), APPROVE()),
  });
  const call = async (command: string, args = {}) => {
    const { isError, text, data } = await mcp.finish(await mcp.call(`kubectl__${command}`, args));
    assert.ok(!isError, text);
    assertNothingShown(text, command);
    return data.results;
  };

  assert.equal((await call("contexts")).contexts.find(({ current }) => current).cluster, "test");
  const { items } = await call("get", { resource: "pods", all_namespaces: true });
  const { namespace, name: pod } = items.find(({ status }) => status === "CrashLoopBackOff");
  const { lines } = await call("logs", { namespace, pod, previous: true, lines: 1 });
  assert.equal(lines[0].text, "fatal: no such table");

  const ownerOf = async (resource: string, name: string) =>
    (await call("describe", { namespace, resource, name })).metadata.ownerReferences[0];
  const set = await ownerOf("pod", pod);
  const workload = { namespace, name: (await ownerOf(set.kind, set.name)).name };
  assert.equal((await call("rollout-status", workload)).complete, false);
  const { revisions } = await call("rollout-history", workload);
  const { revision } = revisions.find(({ ready }) => ready > 0);
  assert.equal((await call("rollout-undo", { ...workload, revision })).changed, true);
  assert.equal((await call("rollout-status", { ...workload, wait: true })).complete, true);

  assert.deepEqual(asked.map((message) => message.includes("rollout-undo")), [true]);

  const image = "-o=jsonpath={.spec.template.spec.containers[0].image}";
  assert.equal(await cluster.kubectl(["get", "deploy/web", "-n", "shop", image]), "web:1");
  assertNothingStored(project.evidence);

  // The tool's home is all that it needs in the sandbox.
  const args = ["--arg=namespace=shop", "--arg=name=web", "--sandbox", "--json"];
  const { json } = await cli(project, ["run", "kubectl.rollout-history", ...args]);
  assert.deepEqual(
    [json.status, json.confinement?.sandbox],
    ["success", "bubblewrap"],
    JSON.stringify(json),
  );
});
