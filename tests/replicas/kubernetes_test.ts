import assert from "node:assert/strict";
import { parseAllDocuments } from "yaml";
import { serveProject, TOKENS } from "../e2e/serve_fixture.ts";
import { startCluster, testWithCluster } from "../support/cluster.ts";
import { startHttp } from "../support/mcp_client.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { REPO } from "../support/project.ts";
import { STATE } from "./fleet.ts";

const FILE = `${REPO}/examples/kubernetes.yaml`;
const [set] = parseAllDocuments(Deno.readTextFileSync(FILE)).map((document) => document.toJS());

testWithCluster([], "the Kubernetes example passes an API server's dry run", async () => {
  await using cluster = await startCluster({ controllers: false });
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await cluster.apply({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: "toolclad", labels },
  });
  const dryRun = (file: string, input?: object) =>
    cluster.kubectl(
      ["-n", "toolclad", "create", "-f", file, "-o", "name"]
        .concat("--dry-run=server", "--validate=strict", "--warnings-as-errors"),
      input,
    );
  assert.deepEqual((await dryRun(FILE)).trim().split("\n"), [
    "statefulset.apps/toolclad",
    "service/toolclad",
    "service/toolclad-replicas",
    "poddisruptionbudget.policy/toolclad",
  ]);

  // The server checks a pod more closely than a StatefulSet's template for one.
  const { spec } = set.spec.template;
  const claims = set.spec.volumeClaimTemplates
    .map(({ metadata: { name } }) => ({ name, persistentVolumeClaim: { claimName: name } }));
  const pod = (changes = {}) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "toolclad-0" },
    spec: { ...spec, volumes: [...spec.volumes, ...claims], ...changes },
  });
  assert.equal(await dryRun("-", pod()), "pod/toolclad-0\n");
  await assert.rejects(dryRun("-", pod({ securityContext: {} })), /violates PodSecurity/);
  await assert.rejects(dryRun("-", pod({ misspelt: true })), /unknown field/);
});

testWithPostgres([], "the example's container starts a server that passes its probes", async () => {
  const [{ args: [verb, ...args], env, readinessProbe, livenessProbe }] =
    set.spec.template.spec.containers;
  using project = serveProject({
    "toolclad.toml": STATE,
    "run/toolclad/..data/tokens.toml": TOKENS["tokens.toml"],
  });
  // Kubernetes mounts each file of a secret as a link.
  Deno.symlinkSync("..data/tokens.toml", project.path("run/toolclad/tokens.toml"));
  await using postgres = await startPostgres();
  const flags = args.filter((arg) => !arg.startsWith("--http="))
    .flatMap((arg) => arg.replace("=/", `=${project.dir}/`).split("="));
  const variables = env.map(({ name, value }) => [name, value ? project.path(value) : postgres.url])
    .filter(([name]) => name.startsWith("TOOLCLAD_"));
  assert.equal(verb, "serve");
  await using server = await startHttp(project, flags, { env: Object.fromEntries(variables) });
  for (const { httpGet } of [readinessProbe, livenessProbe]) {
    assert.equal((await (await fetch(new URL(httpGet.path, server.url))).json()).status, "ok");
  }
});
